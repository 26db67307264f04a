---
- name: Roll out maisecrets policy serial @SERIAL@
  hosts: all
  become: true
  gather_facts: false
  roles:
    - maisecrets
