// SPDX-License-Identifier: GPL-2.0-only
/* What perf finds in the DWARF of a small, optimised program. */
#include <sys/mman.h>

#include "perftool/compiler.h"
#include "subject/trace/probe.h"
#include "tool/options/option_rows.h"

#define TEXT 0x401000
#define OUTER (TEXT + 0x100)
#define WALK (TEXT + 0x200)

/* walk() has a cold part, and so ranges in place of an entry. */
static const char program[] =
	"#include \"lib.h\"\n"
	"struct pair { int first, rest[2]; struct pair *next; char *name; };\n"
	"volatile int sink; int table[4] = { 1 };\n"
	"__attribute__((cold, noreturn)) void die(void) { for (;;); }\n"
	"void outer(int n)\n{\n"
	"	inner(n);\n"
	"	inner(n + 1);\n}\n"
	"int walk(struct pair *pair, long count)\n{\n"
	"	int sum = pair->first;\n"
	"	if (sum < 0) {\n"
	"		int twice = 2 * sum;\n"
	"		sink = twice;\n"
	"		die();\n	}\n"
	"	inner(count);\n"
	"	return sum;\n}\n"
	"void _Z4stepi(int n) { sink = n; }\n";

static void build(void)
{
	perf_write_file(
		"lib.h",
		"extern volatile int sink;\n"
		"static inline __attribute__((always_inline)) void inner(int n)\n"
		"{\n	sink = n;\n}\n");
	perf_write_file("prog.c", program);
	compile("-O2 -fno-inline -fno-toplevel-reorder -falign-functions=256 -fcf-protection=none -nostdlib -no-pie -fno-pie -Wl,-eouter,--build-id=0x0123456789abcdef0123456789abcdef01234567 -o prog prog.c");
}

/* Three quarters are in inner(), and the rest in walk() as called from there. */
static void sample_program(void)
{
	struct data_file *file = data_file_new();
	const struct data_event *event = data_event(
		file, "cycles", PERF_TYPE_HARDWARE, 0, PERF_SAMPLE_CALLCHAIN);

	write_spy("addr2line");
	write_samples();
	build();
	data_mmap(file, AT(DEAD(1), DEAD(1), 0, 1), TEXT, 0x1000, 0x1000,
		  PROT_EXEC, perf_path("prog"));
	for (u32 i = 0; i < 2; i++) {
		const u64 chain[] = { PERF_CONTEXT_USER, i ? WALK : OUTER,
				      i ? OUTER : 0, 0 };

		data_sample(event, (struct data_sample){
					   .at = AT(DEAD(1), DEAD(1), i, 2 + i),
					   .ip = chain[1],
					   .period = 3 - 2 * i,
					   .chain = chain });
	}
	data_save(file, "perf.data");
}

/* clang-format off */
EFFECTS(probe, build(),
	"$ probe -x prog",
	"-L walk => ^0 int walk.*\n\\{\n(2 )?int sum.*\n3 if .*\n(4 )?int twice.*\n5 sink = twice;\n6 die..;\n}\n8 inner.count.;\n(9 )?return sum;\n(10 )?}",
	"-L inner => ^<inner@.*lib.h:0>\n0 static inline",
	"-L outer --source=absent => =failed && find source file",
	"-V walk:8 => ^@<walk.[1-9][0-9]*>\n(.*\n)*int sum\n && =!twice",
	"-V walk:5 => ^int twice$",
	"-V inner => ^@<outer.0>\nint n\n@<outer.[1-9][0-9]*>\nint n && ^@<walk.[1-9]",
	"-D walk => ^p:probe_prog/walk [^ ]*:0x1200$ && =!Failed",
	"-D walk+2 -D walk:6 -D walk@prog.c:8 => :0x1202$ && :0x10..$ && :0x12.[^0]$",
	"-D prog.c:18 => :0x12.[^0]$",
	"-D walk:99 => =failed && not found",
	"-D prog.c;die()* => :0x10..$",
	"-D g:e=outer -D walk%return~$retval => ^p:g/e .*:0x1100\nr:probe_prog/walk__return .*:0x1200 .retval",
	"-D walk~$params -D walk~pair->next->first~pair->rest[1] => pair=%di:x64 count=%si:s64$ && first=.0..16.%di..:s32 rest=.8.%di.:s32$",
	"-D walk:8~$vars => count=%si:s64 sum=%..:s32",
	"-D walk~pair->name:string~n=count:x32 => name=.0..24.%di..:string n=%si:x32$",
	"-D walk~pair->name:ustring~pair->first@user => name=.u?0..24.%di..:ustring first=.u0.%di.:s32$",
	"-D walk~pair.first => =failed && must be referred by '->'",
	"-D walk~count:string => =failed && Failed to cast into string",
	"-D walk:1+2 => =failed && Semantic error",
	"-D walk --bootconfig => =failed && bootconfig doesn't support uprobes",
	"$ probe -x prog -D inner",
	"--verbose => ^Probe point found: outer.0$ && =:0x1100\n.*:0x11.[^0]$ && =:0x12.[^0]$",
	"--no-inlines => failed && not found",
	"--max-probes=2 => failed && Too many",
	"$ probe -x prog -V walk",
	"--externs --filter=t*|c* => ^int[^ ]+ table$ && !pair && =!sink",
	"--range => ^.VAL. long int count @<walk..0-",
	"$ probe -x prog -F",
	"--no-demangle -F_Z* => ^_Z4stepi$",
	"$ probe --cache @ ; probe --cache --list",
	"-x prog --dry-run --add=walk:8 => walk:8$",
	"$ buildid-cache @ ; buildid-cache --list",
	"--update=prog --verbose => ^0123456789abcdef.* .*/prog$",
	"$ --buildid-dir $PWD/cache buildid-cache -a prog ; buildid-cache -P ; @ buildid-cache -l",
	"--buildid-dir $PWD/cache => ^0123456789abcdef")

EFFECTS(lines, sample_program(),
	"$ script -F ip,sym,srcline",
	"+ --no-inline => !inner && =^1100 outer\nlib.h:4|^401100 outer\nlib.h:4",
	"--full-source-path => ^/.*/prog.c:12$",
	"-F+srccode -G => ^.4 sink = n;$ && ^.12 int sum = pair->first;$",
	"$ report --stdio --no-children -gnone",
	"-s srcline => ^75.00% lib.h:4\n25.00% prog.c:12",
	"-s srcfile => ^75.00% lib.h\n25.00% prog.c",
	"-s srcline --full-source-path => ^75.00% /.*/lib.h:4",
	"+ -s sym -gfolded,0,caller,srcline,count => ^1 outer prog.c:7;inner lib.h:4 .inlined.;walk prog.c:12$",
	"+ -s sym --children => ^100.00% 0.00% ... inner .inlined.",
	"+ -s srcline --addr2line-style=libdw => ^75.00% lib.h:4",
	"$ report --stdio -s sym --children -gnone",
	"+ --no-inline => !inner",
	"$ annotate --stdio --objdump=objdump @ walk",
	"--no-source => !int sum",
	"--asm-raw --disassembler-style=intel --percent-type=global-period => ^100.00 : 401200: 8b 07 mov && DWORD PTR && percent: global period",
	"--print-line --full-paths --verbose => ^100.00 /.*/prog.c:12$ && h->nr_samples: 1$",
	"--stdio-color=always => \033.31m 100.00",
	"--symfs=$PWD/none => !mov",
	"--cpu=0 => !mov",
	"--dsos=other => !mov",
	"--prefix=/none --prefix-strip=1 => !int sum",
	"--dump-raw-trace => PERF_RECORD_SAMPLE",
	"+ --data-type --type-stat --insn-stat => ^Annotate type: 'struct pair' && ^total 1, ok 1 && ^Annotate Instruction stats",
	"$ annotate --stdio --objdump=objdump -i odd",
	"--no-demangle --symbol=_ZN2ns3runEi => !camlList && =^100.00 : 1010: nop",
	"+ --group => for cycles, instructions .*\n(.*\n)*100.00 0.00 : 1010",
	"$ annotate --stdio -i flat -d [kernel.kallsyms] --vmlinux=kernel",
	"+ --demangle-kernel --symbol=read() => !elf_copy> && =: f+81000010",
	"--ignore-vmlinux => !elf_copy>",
	"$ annotate @ walk",
	"--stdio2 => ^100.00 mov && =walk",
	"$ inject -i perf.data -o copy @ ; script -i copy --show-mmap-events",
	"+ --mmap2-buildid-all => MMAP2.* <0123456789abcdef[^>]*>",
	"$ inject -i perf.data -o copy @ ; buildid-list -i copy",
	"--buildid-all --verbose => ^0123456789abcdef",
	"$ inject -b -i perf.data -o copy ; buildid-cache -P ; buildid-cache",
	"--missing=copy => ^0123456789abcdef",
	"$ annotate --stdio --verbose @ walk",
	"+ --quiet => !h->nr_samples && =mov",
	"$ config addr2line.style=addr2line ; report --stdio -s srcline -gnone",
	"+ --addr2line=./spy => ^spied .*/prog && =prog.c:12",
	"$ script -F ip,srcline",
	"+ --addr2line=./spy => ^spied .*/prog && =prog.c:12",
	"$ annotate --stdio --print-line @ walk",
	"+ --addr2line=./spy => ^spied .*/prog && =prog.c:12")

EFFECTS(range, build(), "$ probe -x prog", "-V walk => count$",
	"-L prog.c:13-15 => prog.c:13>\n13 if .*\n.*\n15 sink = twice;$ && =!die")

EFFECTS(skip_empty, write_samples(),
	"$ annotate --stdio -i odd -s List.map_123",
	"--group => ^100.00 0.00 : 1210",
	"--group --skip-empty => =^100.00 : 1210")
/* clang-format on */

static void probe_x86_gcc(void)
{
	struct perf *gcc = perf_command("-dumpmachine");

	gcc->program = program_or_skip("gcc");
	if (!text_match(perf_wait(gcc)->out, "^x86_64-"))
		skip("gcc is not for x86-64");
}

static const struct need need_x86_gcc = {
	.name = "x86_gcc",
	.summary = "a gcc that builds for x86-64",
	.remedy = "install gcc, on x86-64",
	.implies = &need_perf_probe_dwarf,
	.probe = probe_x86_gcc,
};

static const struct test_case cases[] = {
	CASE(1, probe, "perf probe finds each line, inlined call and variable",
	     NEEDS(&need_x86_gcc, &need_uprobes),
	     .faults = "probe:ignore:--externs"),
	CASE(2, lines, "Each view has the source lines and inlined functions",
	     NEEDS(&need_x86_gcc), ACROSS(&each_age),
	     .faults = "annotate:ignore:--asm-raw"),
	CASE(3, range, "perf probe shows a range of lines",
	     NEEDS(&need_x86_gcc), .faults = "probe:ignore:-L"),
	CASE(4, skip_empty,
	     "perf annotate can leave an idle event out of a group",
	     NEEDS(&need_x86_gcc, &need_recent_perf),
	     .faults = "annotate:ignore:--group"),
};

SUITE(82, tool_sources, "Check perf on the DWARF of a known program", cases,
      .tool = TOOL_PERF, .kernel_files = "tools/perf/util/probe-finder.c",
      .features = "tool");
