#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recipes of the documentation, taken from the pages themselves.
# shellcheck source=../lib.sh
. "$SRCDIR/tests/harness/lib.sh"

# recipe PATTERN: the block of code that holds it.
recipe() {
	awk -v pattern="$1" '/^```/ { if (inside && block ~ pattern) printf "%s", block; inside = !inside; block = ""; next }
		{ block = block $0 "\n" }' "$SRCDIR"/Documentation/*.md | grep .
}

# In namespaces of its own, where the server has its user, its home and the only network.
over_ssh() {
	unshare --mount --net --pid --fork true || skip "needs root and namespaces"
	sshd=$("$SRCDIR/tools/fetch" "$(uname -m | sed s/aarch64/arm64/)" sshd)
	mkdir -m 700 home home/.ssh here
	ssh-keygen -q -t ed25519 -N '' -f host_key
	ssh-keygen -q -t ed25519 -N '' -f home/.ssh/id_ed25519
	cp home/.ssh/id_ed25519.pub home/.ssh/authorized_keys
	echo "127.0.0.* $(cat host_key.pub)" >home/.ssh/known_hosts
	printf '%s\n' "root:*:0:0::$PWD/home:/bin/sh" 'sshd:*:99:99::/run/sshd:/bin/false' >passwd
	printf '%s\n' 127.0.0.1 127.0.0.2 >here/hosts
	cp "$SPECIMEN_RUNNER" here/runner
	recipe sshloginfile | sed 's,--shard {}/4,& good need.absent need.met bad.wrong held.first,' >here/recipe
	cat >inside <<-END
		mount --bind passwd /etc/passwd && mount -t tmpfs -o mode=755 none /run && mkdir /run/sshd
		ip link set lo up
		"$sshd" -f /dev/null -h "$PWD/host_key" -E "$PWD/sshd.log" -o StrictModes=no
		until ssh 127.0.0.1 true; do sleep 0.1; done
		cd here && HOME="$PWD/home" PARALLEL=--will-cite exec sh recipe
	END
	run timeout 60 unshare --mount --net --pid --fork --kill-child --mount-proc sh -e inside
	expect_status 1
	expect_match '^5 Success, 1 Failed, 1 Skipped$' err
	expect_no_match 'missing|incomplete' err
	expect_match 'got 42 and 43' here/results.html
	expect_match '^Accepted publickey' sshd.log
	ls home >left
	expect_no_match 'runner|json' left
}

lava_schema() {
	{
		printf '%s\n' 'job_name: perf-runner' 'device_type: qemu' 'visibility: public' \
			'timeouts: {job: {minutes: 20}}' 'actions:'
		recipe Lava-Test
	} >job.yaml
	/usr/bin/python3 /usr/share/lava-common/lava-schema.py job --strict job.yaml
	sed -i 's/from: inline/from: nowhere/' job.yaml
	run /usr/bin/python3 /usr/share/lava-common/lava-schema.py job --strict job.yaml
	expect_status 1
}

# The script ends only once LAVA has heard of the case after it.
lava_steps() {
	mkdir bin scripts
	printf '#!/bin/sh\n# Waits\nuntil grep -q script.b heard; do sleep 0.02; done\n' >scripts/a.sh
	printf '#!/bin/sh\n# Fails\nexit 1\n' >scripts/b.sh
	printf '#!/bin/sh\necho "$*" >>heard\n' >bin/lava-test-case
	printf '#!/bin/sh\nexec "%s" "$@" --jobs 2 -t 20 --scripts scripts -s 3.2 3.2 "script.*"\n' \
		"$BUILD/runner-static" >bin/perf-runner
	chmod +x bin/* scripts/*
	recipe Lava-Test | /usr/bin/python3 -c 'import sys, yaml
print(*yaml.safe_load(sys.stdin)[0]["test"]["definitions"][0]["repository"]["run"]["steps"], sep="\n")' >steps
	SHARD=1/1 PATH=$PWD/bin:$PATH sh -e steps
	diff - heard <<-'END'
		record.per_thread_instructions --result skip
		script.b --result fail
		script.a --result pass
		exit-status --result fail
	END
}

check "GNU parallel runs shards over ssh, and --merge joins them" over_ssh
check "LAVA's schema takes the job" lava_schema
check "its steps report each case as it ends" lava_steps
finish
