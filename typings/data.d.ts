// The values that pass between the browser's scripts. docs/development/search-index.md describes the index.

type Nothing = null | undefined | false | 0 | "";
/** What an element can be filled with. */
type Content = Node | string | Nothing | Content[];
type Attributes = Record<string, unknown>;
/** [name, value] */
type Filter = string[];
/** A step that Back undoes. An object stands for one edit, all of whose changes are a single step. */
type Step = boolean | object | null;

interface Manifest {
  entries: number;
  size: number;
  segments: Segment[];
  projects: { slug: string; name: string }[];
  columns: Record<string, { file: string; varies: boolean }>;
  repositories: ListedRepository[];
  paths: { file: string; any: boolean };
  names: { folder: string; shards: number; repos: string[]; patterns: ErrorPattern[] } | null;
  notes: { first: number; file: string } | null;
  mine: { traced: RepositoryName[]; ranked: string } | null;
}

interface Segment {
  folder: string;
  first: number;
  size: number;
  block: number;
  text: number;
  shards: string[];
  broad: string[];
}

interface Row {
  url: string;
  title: string | null;
  home?: string | null;
  number?: number | null;
  commit?: string | null;
  fork?: string | null;
  state?: string;
  kind?: string;
  probable?: 1 | null;
  guessed?: 1 | null;
  author?: string | null;
  day?: string | null;
  dayLabel?: string | null;
  release?: string | null;
  summary?: string | null;
  text: string;
  cut: boolean;
  remark?: string;
  caveat?: string;
}

/** Text, [code], or [label, address on GitHub, page]. */
type Fragment = string | string[];

// Repositories and their releases

interface RepositoryName {
  host: string;
  repo: string;
}

interface ListedRepository extends RepositoryName {
  projects: string[];
  asOf: string;
  pin?: string;
  refs: string;
  file: string;
  breaks?: string;
}

interface Repository extends Omit<ListedRepository, "refs"> {
  refs: Ref[];
}

interface RepositoryPaths extends RepositoryName {
  projects: string[];
  shards: [firstPath: string, namesFile: string, entriesFile: string][];
}

interface Ref {
  name: string;
  sort: "release" | "prerelease" | "branch" | "pin";
  commit: string;
  place: number;
  day?: string;
  line?: string;
  family?: string;
}

interface Span {
  repository: Repository;
  from?: Ref;
  to: Ref;
}

/** The entries that one end of a span has and the other lacks. */
interface Difference {
  pulls: number;
  commits: number;
  numbers: number[];
  byKind: Map<string, number[]>;
  remark(entry: number): string | undefined;
}

interface Comparison {
  gain: Difference;
  loss: Difference;
  unread: string;
  caveat: string | false;
}

// Queries and their answers

/** A bit for each document. */
type Documents = Int32Array;
/** A set of documents for each of `lookup.LEVELS`. */
type Levels = Documents[];
type ErrorPattern = [sort: string, source: string, flags: string];

interface Pattern {
  starts?: string[];
  whole?: string[];
}

interface Reference {
  within?: string | null;
  number?: string;
  commit?: string;
}

/** `clausesOf` in query.js says what each sort of clause has. */
interface Clause extends Reference {
  text: string;
  subwords?: string[];
  isReference?: boolean;
  phrase?: string[];
  filters?: Filter[];
  not?: Clause[];
  any?: Clause[][];
  type?: string;
  is?: string;
  qualifier?: string | false;
  isDashed?: boolean;
  option?: string;
  framing?: string;
  isOptional?: boolean;
  patterns?: (Pattern | { phrase: string })[];
}

interface MatchedClause extends Clause {
  levels: Levels;
  set: Documents;
}

interface Query {
  typed: string;
  text: string;
  filters: Filter[];
  clauses: Clause[];
  noise: string[];
  isLog: boolean;
}

interface Sieve {
  column: string;
  passes: Documents;
  unknown: Filter[];
}

interface Matches {
  clauses: MatchedClause[];
  set: Documents;
  doubts: { text: string; unread: number; tooLong: number; hasPages: boolean }[];
  sieves: Sieve[];
  isLong: boolean;
  skipped: number;
}

interface Miss {
  unknown: MatchedClause[];
  spelling: string | null;
  possible: Row[];
  partial: { row: Row; clauses: Clause[]; lacks: Clause[]; apart: Clause[] }[];
  isRuledOut: boolean;
}

interface Answer extends Omit<Matches, "set"> {
  size: number;
  entries: number;
  releases: number;
  pages: number;
  sought?: number;
  isDoubtful: boolean;
  operands: Sieve[];
  numbers(start: number, end: number): number[];
  countIn(set: Documents): number;
  explain(count: number): Promise<Miss>;
  withoutFilters(): number;
  apartFrom(column?: string): Documents;
  counts(column: string): Promise<Map<string, { value: string; count: number }>>;
}

interface SearchToTry {
  lead: string;
  label: string;
  text: string;
}

interface Notices {
  sentences: HTMLElement[];
  tries: SearchToTry[];
  close: { heading?: string; rows: (Row & { clauses: Clause[] })[] };
}

interface NameAnswer {
  repo: string;
  qualified: string;
  presence: string;
  earlier: number;
  changes: Fragment[][];
}

interface NameAnswers {
  names: NameAnswer[];
  caveats: Fragment[][];
}

// Controls

interface MenuOption {
  key: string;
  label: string;
  chosen: boolean;
  toggle(): void;
  count?: number;
}

interface RefOption {
  ref: Ref;
  key: string;
  label: string;
}

/** The keys of the options that a text means exactly. */
type KeysMeant = (text: string) => string[];

interface Choices {
  options: MenuOption[];
  meant: KeysMeant;
}

interface Menu {
  node: HTMLElement;
  button: HTMLButtonElement;
  close(): void;
  isOpen(): boolean;
  setActive(active: boolean): void;
}
