---
- name: Unregister the hooks
  ansible.builtin.script: off.sh
  register: maisecrets_off
  changed_when: "'Unregistered' in maisecrets_off.stdout"
  when: not maisecrets_enabled | bool

- name: Protect the machine
  when: maisecrets_enabled | bool
  vars:
    maisecrets_package_copy: "{{ maisecrets_cache }}/{{ maisecrets_package | basename }}"
  block:
    - name: Make a folder for the copies
      ansible.builtin.file:
        path: "{{ maisecrets_cache }}"
        state: directory
        owner: root
        mode: "0755"

    - name: Copy the files
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ maisecrets_cache }}/"
        owner: root
        mode: "0644"
      loop: "{{ ['trust.toml', 'policy.signed.json'@FILES_LIST@, maisecrets_package] | select | list }}"

    - name: Install the deb
      ansible.builtin.apt:
        deb: "{{ maisecrets_package_copy }}"
      when: maisecrets_package.endswith('.deb') and not ansible_check_mode

    - name: Install the rpm
      ansible.builtin.dnf:
        name: "{{ maisecrets_package_copy }}"
        disable_gpg_check: "{{ maisecrets_allow_unsigned_rpm }}"
      when: maisecrets_package.endswith('.rpm') and not ansible_check_mode

    - name: Install the policy
      ansible.builtin.command:
        argv: "{{ maisecrets_install + maisecrets_label_options }}"
      vars:
        maisecrets_label_options: >-
          {{ [] if maisecrets_labels is none
             else ['--label=' ~ [maisecrets_labels] | flatten | join(',')] if maisecrets_labels
             else ['--no-labels'] }}
        maisecrets_install:
          - "{{ maisecrets_binary }}"
          - policy
          - install
          - "{{ maisecrets_cache }}/policy.signed.json"
          - "--trust={{ maisecrets_cache }}/trust.toml"
          - --keep-newer@FILES_ITEM@
      register: maisecrets_policy
      changed_when: maisecrets_policy.stdout.startswith('Installed')

    - name: Register the hooks for every user
      ansible.builtin.command:
        argv: ["{{ maisecrets_binary }}", @INSTALL_LIST@]
      register: maisecrets_hooks
      changed_when: "': registered in' in maisecrets_hooks.stdout"

    - name: Check that the machine is protected
      ansible.builtin.command:
        argv: ["{{ maisecrets_binary }}", @DOCTOR_LIST@]
      register: maisecrets_doctor
      changed_when: false
      failed_when: maisecrets_doctor.rc != 0 and maisecrets_require_protected | bool
