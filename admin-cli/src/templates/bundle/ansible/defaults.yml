---
# false is the off switch: it unregisters the hooks without running maisecrets.
maisecrets_enabled: true

# A .deb or .rpm on the control machine. Leave it empty when the package comes by other means.
maisecrets_package: ""
# dnf refuses an unsigned package unless this is true.
maisecrets_allow_unsigned_rpm: false

# A list of the machine's labels, which group_vars can set for each team. With null it keeps its own.
maisecrets_labels: @LABEL_LIST@

# The tar package installs to /usr/local/bin.
maisecrets_binary: "@BINARY@"

# Whether the play fails on a machine that `maisecrets doctor` finds unprotected.
maisecrets_require_protected: true

# Where the role keeps its copies.
maisecrets_cache: /var/cache/maisecrets
