// The data that cli/export/html_data.c writes. Functions, contexts and threads are referred to by index.

declare const d3: typeof import("d3");

interface Figures {
    calls: number;
    total_ns: number;
    self_ns: number;
    error_ns: number;
    self_error_ns: number;
    off_cpu_ns: number;
    samples: number;
    open_calls: number;
    inlined_calls: number;
    estimated: boolean;
}

interface Place {
    file: string | null;
    line: number;
}

interface Func extends Figures, Place {
    id: number;
    name: string;
    module: string;
    variant: string | null;
    durations?: { min_ns: number; p50_ns: number; p99_ns: number; max_ns: number; bins: number[][] };
    sizes: { limbs: number[]; calls: number; total_ns: number; work: number }[];
}

/** The calls from one line of one function to another. The caller is -1 where a thread starts. */
interface Arc extends Place {
    caller: number;
    callee: number;
    calls: number;
    total_ns: number;
    recursive: boolean;
}

/** The lines of one function, and the samples on each line that has some. */
interface Excerpt {
    first_line: number;
    text: string[];
    changed: boolean;
    self_ns?: Record<number, number>;
}

interface Thread {
    name: string;
    system_id: number;
    merged_threads: number;
    program: string;
    pid: number;
    host: string;
    rank: number;
    calls: number;
    total_ns: number;
    off_cpu_ns: number;
    untraced_ns: number;
    hottest: number;
}

type Columns<Name extends string> = Record<Name, number[]>;

/** Single calls, by thread and then by rising start. */
interface Timeline extends Columns<"thread" | "function" | "start_ns" | "ns"> {
    summary: string;
}

interface Profile extends Figures {
    title: string;
    mode: string;
    metric: string;
    measures: Record<"calls" | "time" | "durations" | "waiting" | "samples" | "limbs", boolean>;
    raw: boolean;
    elapsed_ns: number;
    overhead_ns: number;
    untraced_ns: number;
    process_count: number;
    warnings: string[];
    functions: Func[];
    /** A parent comes before its children; a root's is -1. Weights are of the metric. */
    contexts: Columns<"parent" | "function" | "calls" | "self_weight" | "error_ns">;
    arcs: Arc[];
    /** By function; absent when the source was left out. */
    excerpts?: Record<number, Excerpt>;
    threads: Thread[];
    timeline?: Timeline;
}

/** What every view is given. */
interface App {
    profile: Profile;
    selected: number;
    /** Which functions the search matches; null without a search. */
    matches: boolean[] | null;
    select(id: number): void;
}

interface View {
    element: HTMLElement;
    /** Shows the present selection, search, size and colours. */
    refresh(): void;
}

interface Frame {
    /** -1 for the whole profile. */
    function: number;
    /** -1 where the frame stands for several contexts. */
    context: number;
    parent: Frame | null;
    depth: number;
    start: number;
    weight: number;
    children(): Frame[];
}

interface Column<Row> {
    title: string;
    /** What the column sorts by. */
    value(row: Row): number | string;
    cell?(row: Row): Node | string;
    numeric?: boolean;
}
