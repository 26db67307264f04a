#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    FILE *calls = fopen("calls/compiled", "r");
    char call[256];
    while (fgets(call, sizeof call, calls)) {
        char *words[16] = {strtok(call, " \n")};
        for (int at = 0; words[at]; at++) words[at + 1] = strtok(NULL, " \n");
        if (fork() == 0) {
            execvp(words[0], words);
            _exit(127);
        }
        wait(NULL);
    }
    return 0;
}
