- hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - raw: "{{ item }} </dev/null 2>>ansible.errors"
      loop: "{{ lookup('file', 'calls/ansible').splitlines() }}"
      failed_when: false
