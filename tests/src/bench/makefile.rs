//! A Makefile of some 4,000 lines, with the size and shape of git's.

pub(super) fn large() -> String {
    let mut text = String::from("all::\nCFLAGS = -g -O2 -Wall\nHOST = web1\n");
    for number in 0..300 {
        text += &format!(
            "# Define NO_PART{number} if your system lacks that part.\n#\n\
             ifdef NO_PART{number}\n\tCFLAGS += -DNO_PART{number}\n\
             \tOBJECTS += compat/part{number}.o\nendif\n\n"
        );
    }
    for number in 0..1000 {
        text += &format!("OBJECTS += builtin/unit{number}.o\n");
    }
    text += "$(OBJECTS): %.o: %.c flags\n\t$(QUIET)$(CC) -o $@ -c $(CFLAGS) $<\n";
    for number in 0..180 {
        text += &format!(
            "all:: tool{number}\ntool{number}: builtin/unit{number}.o library.a\n\
             \t$(QUIET)$(CC) $(CFLAGS) -o $@ $(filter %.o,$^) \\\n\t\t$(LIBS)\n\n"
        );
    }
    text + "library.a: $(OBJECTS)\n\t$(AR) rcs $@ $^\ndeploy: all\n\tscp tool0 $(HOST):/srv\n"
}
