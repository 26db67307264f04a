# The binaries are built and stripped already, and may be signed.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio

Name: maisecrets
Version: %{package_version}
Release: %{package_release}
Summary: Ask before a coding agent writes to a server over ssh
License: Apache-2.0
Recommends: ca-certificates
AutoReqProv: no

%description
A hook for coding agents that lets ssh reads run and asks before
every write. A signed machine policy can enforce this and send a record of
each write to an OpenTelemetry collector.

Installing it registers the hook for every user of the machine.

%install
cp -a "%{staged}/." "%{buildroot}"

%post
. deploy/packages/linux/register.sh
register /usr

%preun
. deploy/packages/linux/unregister.sh
# The number of versions that stay: during an upgrade the hooks do too.
if [ "$1" = 0 ]; then unregister /usr; fi

%files
%defattr(-,root,root)
/usr/bin/*
/usr/lib/systemd/system/*
/usr/share/bash-completion/completions/*
/usr/share/fish/vendor_completions.d/*
/usr/share/zsh/site-functions/*
%doc /usr/share/man/man1/*
%license /usr/share/doc/maisecrets
