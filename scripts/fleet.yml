# Benchmarks every host of an inventory and compares them. scripts/fleet starts it; docs/fleet.md explains it.
- name: Prepare the job
  hosts: localhost
  connection: local
  gather_facts: false
  become: false
  tasks:
    - name: Read the request
      ansible.builtin.set_fact:
        checkout: "{{ playbook_dir | dirname }}"
        output: "{{ lookup('env', 'VISBENCH_FLEET_OUTPUT') }}"
        arguments: "{{ lookup('env', 'VISBENCH_FLEET_ARGUMENTS') }}"
        fleet: "{{ query('inventory_hostnames', lookup('env', 'VISBENCH_FLEET_HOSTS')) }}"

    - name: Check that there are hosts
      ansible.builtin.fail:
        msg: No host of the inventory is selected.
      when: not fleet

    # Results in one directory must come from one source and one command line, or comparing them misleads.
    - name: Pack the source, or check that it is what the earlier results came from
      ansible.builtin.shell: |
        set -e
        job={{ output | quote }}/.job
        mkdir -p "$job"
        cd {{ checkout | quote }}
        tar --create --sort=name --mtime=@1 --owner=0 --group=0 --numeric-owner --file "$job/new.tar" \
            CMakeLists.txt cmake kernels common workloads harness extension scripts
        { sha256sum <"$job/new.tar" | cut -c -16; printf '%s\n' {{ arguments | quote }}; } >"$job/new"
        if ls "$job"/../results/*.json >/dev/null 2>&1; then
            cmp -s "$job/new" "$job/request" || {
                echo "This directory holds results of other sources or arguments; choose another." >&2
                exit 1
            }
        elif ! cmp -s "$job/new" "$job/request"; then
            date -u +%Y%m%dT%H%M%S.%N >"$job/id"
            git describe --always --dirty --abbrev=12 --exclude '*' >"$job/commit" 2>/dev/null || true
        fi
        mv "$job/new.tar" "$job/source.tar"
        mv "$job/new" "$job/request"
        head -n 1 "$job/request"
        cat "$job/id" "$job/commit"
      register: job
      changed_when: false

- name: Benchmark the hosts that have no result yet
  hosts: "{{ lookup('env', 'VISBENCH_FLEET_HOSTS') }}"
  strategy: free
  gather_facts: false
  vars:
    ansible_pipelining: true
    control: "{{ hostvars.localhost }}"
    digest: "{{ control.job.stdout_lines[0] }}"
    commit: "{{ control.job.stdout_lines[2] | default('') }}"
    file_name: "{{ inventory_hostname | replace('/', '_') }}.json"
    fetched: "{{ control.output }}/results/{{ file_name }}"
    cmake_options: "{{ visbench_cmake_options | default('') }}"
    # Hosts of different architectures may share a home directory.
    base: "{{ probe.stdout_lines[0] }}"
    source: "{{ base }}/{{ digest }}"
    build: "{{ source }}/build-{{ probe.stdout_lines[1] }}-{{ (cmake_options | hash('sha1'))[:8] }}"
    saved: "{{ base }}/{{ control.job.stdout_lines[1] }}-{{ file_name }}"
    # Two jobs on one machine would spoil each other's timings.
    take_turns: exec 9>{{ base | quote }}/"$(uname -n)".lock && flock 9
  tasks:
    - when: fetched is not file
      block:
        - name: Reach the host
          ansible.builtin.shell: |
            set -e
            cd
            directory={{ visbench_directory | default('.cache/visbench/fleet') | quote }}
            mkdir -p "$directory"
            realpath "$directory"
            uname -m
            id -u
          register: probe
          changed_when: false

        - name: Send the source
          ansible.builtin.copy:
            src: "{{ control.output }}/.job/source.tar"
            dest: "{{ source }}.tar"
            mode: "0644"

        - name: Unpack it and look for missing packages
          ansible.builtin.shell: |
            set -e
            {{ take_turns }}
            source={{ source | quote }}
            if [ ! -d "$source" ]; then
                unpacked=$(mktemp -d "$source.XXXXXX")
                tar --extract --touch --file "$source.tar" --directory "$unpacked"
                mv -T "$unpacked" "$source" || rm -r "$unpacked"
            fi
            "$source/scripts/setup" --dry-run build
          register: missing
          changed_when: false

        - name: Install packages
          ansible.builtin.shell: "{{ source | quote }}/scripts/setup build"
          become: "{{ probe.stdout_lines[2] != '0' }}"
          when: missing.stdout != ''

        - name: Build
          ansible.builtin.shell: |
            set -e
            {{ take_turns }}
            {{ source | quote }}/scripts/build {{ build | quote }} -DVISBENCH_COMMIT={{ commit | quote }} \
                {{ cmake_options }} -- visbench
            touch {{ build | quote }}/built
          args:
            creates: "{{ build }}/built"

        # An interrupted run also saves a file, which must not pass as finished.
        - name: Run
          ansible.builtin.shell: |
            set -e
            {{ take_turns }}
            timeout --kill-after 30 {{ visbench_timeout | default(7200) | int }} {{ build | quote }}/visbench \
                run --label {{ inventory_hostname | quote }} {{ control.arguments }} -o {{ saved | quote }}.part
            mv {{ saved | quote }}.part {{ saved | quote }}
          args:
            executable: /bin/bash
            creates: "{{ saved }}"

        - name: Fetch the result
          ansible.builtin.fetch:
            src: "{{ saved }}"
            dest: "{{ fetched }}.part"
            flat: true

        - name: Keep it
          ansible.builtin.shell: mv {{ fetched | quote }}.part {{ fetched | quote }}
          delegate_to: localhost
          become: false

- name: Compare
  hosts: localhost
  connection: local
  gather_facts: false
  become: false
  tasks:
    - name: See which hosts have a result
      ansible.builtin.set_fact:
        results: "{{ results | default([]) + ([file] if file is file else []) }}"
        absent: "{{ absent | default([]) + ([] if file is file else [item]) }}"
      vars:
        file: "{{ output }}/results/{{ item | replace('/', '_') }}.json"
      loop: "{{ fleet }}"

    - name: Write the comparison and the report
      ansible.builtin.shell: |
        set -e
        set -- {{ results | map('quote') | join(' ') }}
        visbench={{ visbench_program | default('') | quote }}
        if [ -z "$visbench" ]; then
            {{ checkout | quote }}/scripts/build
            visbench={{ checkout | quote }}/build/visbench
        fi
        "$visbench" plot "$@" -o {{ output | quote }}/report
        if [ $# -gt 1 ]; then
            "$visbench" compare "$@" >{{ output | quote }}/comparison.txt
        fi
      when: results | length > 0

    - name: Say where the report is
      ansible.builtin.debug:
        msg: "{{ results | length }} of {{ fleet | length }} hosts are in {{ output }}/report/index.html"
      when: results | length > 0

    - name: Name the hosts that have no result
      ansible.builtin.fail:
        msg: "No result from: {{ absent | join(', ') }}. The same command tries only these again."
      when: absent | length > 0
