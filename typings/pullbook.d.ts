// What each of the browser's scripts offers the others. `make lint` holds a script and its callers to this.

declare var pullbook: Pullbook;

interface Window {
  // Material's instant navigation
  document$?: { subscribe(listener: () => void): void };
  location$?: { subscribe(listener: () => void): void };
}

interface HTMLScriptElement {
  /** The data that a file of the index leaves on its own element. */
  payload?: unknown;
}

interface Pullbook {
  views: {
    search?(root: HTMLElement): void;
    upgrade?(root: HTMLElement): void;
    suggestions?(box: HTMLElement, input: HTMLInputElement): { choose(): void };
  };

  site: {
    // biome-ignore lint/suspicious/noExplicitAny: only a file's own reader knows its layout
    load<Data = any>(path: string, unpack?: (stored: any) => Data): Promise<Data>;
    manifest(): Promise<Manifest>;
    start(view: keyof Pullbook["views"], ...elements: Element[]): Promise<{ choose(): void } | undefined>;
    element<Tag extends keyof HTMLElementTagNameMap>(
      tag: Tag,
      attributes?: Attributes,
      ...children: Content[]
    ): HTMLElementTagNameMap[Tag];
    fill<Parent extends Element>(parent: Parent, ...children: Content[]): Parent;
    textBox(attributes: Attributes): HTMLInputElement;
    page(path: string): string;
    searchPage(typed: string, filters?: Filter[]): string;
    upgradePage(parameters: string[][] | Record<string, string>): string;
  };

  view: {
    failure(error: unknown): string;
    latest<Values extends unknown[], Result>(
      work: (isCurrent: () => boolean, ...values: Values) => Result,
    ): (...values: Values) => Result;
    setAddress(parameters: string[][], step?: Step): void;
    remember(state: object): void;
    remembered(): { shown?: number; folds?: number[] };
    followAddress(place: Element, show: (parameters: URLSearchParams) => unknown): void;
  };

  words: {
    fold(text: string): string;
    lower(text: string): string;
    clip(term: string): string;
    split(folded: string): { words: RegExpExecArray[]; runs: RegExpExecArray[] };
    pairs(run: string): string[];
    occurrences(folded: string): Iterable<{ term: string; start: number }>;
    parts(folded: string): { part: string; start: number; end: number }[];
    phraseSpans(folded: string, letters: string): number[][];
    otherNumbers(word: string): string[];
    pattern(word: string): Pattern;
    wholeWord(word: string): Pattern;
    fieldValue(value: string): string;
  };

  store: {
    LARGE_SITE: number;
    file: Pullbook["site"]["load"];
    manifest(): Promise<Manifest>;
    column(name: string): Promise<{ groups: string[][]; codes: ArrayLike<number> }>;
    releaseNotes(): Promise<Map<number, { repository: string; tag: string; day: string }>>;
    segmentOf(manifest: Manifest, document: number): Segment;
    rows(documents: number[]): Promise<Row[]>;
  };

  highlight: {
    marked(text: string, clauses: Clause[]): Content[];
    unseen(clauses: Clause[], ...texts: (string | Nothing)[]): Clause[];
    excerpt(row: Row, clauses: Clause[]): string | null;
  };

  results: {
    KIND_HEADINGS: Record<string, string>;
    KINDS: string[];
    STATES: string[];
    capitalised(word: string): string;
    digits(count: number): string;
    counted(count: number, one: string, many?: string): string;
    dayName(day: string): string;
    releaseName(tag: string): string;
    reference(row: Row): string;
    titleText(row: Row): string;
    codeSpans(text: string): Fragment[];
    code(content: Content): HTMLElement;
    paragraph(...content: Content[]): HTMLElement;
    total(answer: Answer): string;
    kindLabel(kind: string, words?: string): HTMLElement;
    item(row: Row, clauses: Clause[], omit?: (string | false)[]): HTMLElement;
    option(row: Row, clauses: Clause[]): HTMLElement;
  };

  fragments: {
    escaped(text: string): string;
    nodes(line: Fragment[]): Content[];
    markdown(line: Fragment[]): string;
  };

  sets: {
    empty(size: number): Documents;
    below(size: number, end: number): Documents;
    add(set: Documents, first: number, bits?: number): void;
    has(set: Documents, document: number): boolean;
    of(size: number, documents: number[]): Documents;
    ofRuns(size: number, edges: number[]): Documents;
    either(a: Documents, b: Documents): Documents;
    both(a: Documents, b: Documents): Documents;
    without(a: Documents, b: Documents): Documents;
    overlap(a: Documents, b: Documents): boolean;
    count(set: Documents): number;
    members(set: Documents): Iterable<number>;
  };

  lookup: {
    LEVELS: Record<"scattered" | "text" | "title" | "titleWord" | "exact", number>;
    word(levels: Levels, term: string): Promise<void>;
    prefix(levels: Levels, start: string): Promise<void>;
    field(levels: Record<number, Documents>, name: string, value: string): Promise<void>;
    commit(levels: Levels, id: string): Promise<void>;
    commonWords(): Promise<string[]>;
    wordsBeside(word: string): Promise<string[]>;
  };

  vocabulary: {
    readings(word: string): Promise<string[][]>;
    slips(a: string, b: string): number;
    spelling(word: string): Promise<string | null>;
    commonerSpelling(word: string): Promise<string | null>;
  };

  nearest: {
    among<Value>(values: Value[], typed: string, spellingsOf: (value: Value) => string[]): Value[];
    series(items: Content[], joint: string): Content[][];
    question(values: string[], addressOf: (value: string) => string): Content;
  };

  refs: {
    load(repository: ListedRepository): Promise<Repository>;
    releases(repository: Repository): Ref[];
    latest(repository: Repository, beside?: string): Ref | undefined;
    meanings(text: string, repository: Repository, beside?: string): Ref[];
    ends(repository: Repository, from: string | Nothing, to: string | Nothing): { from: Ref[]; to: Ref[] };
    nearTo(text: string, repositories: Repository[]): Ref[];
  };

  releases: {
    isIn(edges: number[], ref: Ref | undefined): boolean;
    compare(table: object, from: Ref | undefined, to: Ref, passes?: (entry: number) => boolean): Comparison;
    amount(difference: Difference): string;
  };

  paths: {
    matcher(globs: string[]): (path: string) => boolean;
    directory(): Promise<{ repositories: RepositoryPaths[]; known: number[] }>;
    changersOf(repository: RepositoryName, path: string): Promise<number[]>;
    changing(
      manifest: Manifest,
      repositories: RepositoryPaths[],
      globs: string[],
    ): Promise<{ found: Documents; idle: string[] }>;
    nearTo(glob: string, repositories: RepositoryPaths[]): Promise<string[]>;
  };

  order: {
    SORTS: string[];
    of(
      manifest: Manifest,
      query: Query,
      matches: Documents,
      scored: [score: number, set: Documents][],
      hasWords: boolean,
    ): Promise<Answer["numbers"]>;
  };

  facets: {
    NAMES: string[];
    canonical(manifest: Manifest, name: string, value: string): string;
    anyOf(manifest: Manifest, filters: string[][]): Promise<Documents>;
    isDate(text: string): boolean;
    isWithin(day: string, bounds: Filter[]): boolean;
    addressOf(repository: RepositoryName): string;
    entriesOf(manifest: Manifest, repository: RepositoryName): Promise<Documents>;
    narrowed<Listed extends RepositoryName>(manifest: Manifest, all: Listed[], filters: Filter[]): Listed[];
    released(manifest: Manifest, filters: Filter[]): Promise<Repository[]>;
    scopeOf(value: string, repositories: Repository[]): { among: Repository[]; text: string };
    releasesMeant(value: string, repositories: Repository[]): { repository: Repository; ref: Ref }[];
    spansMeant(from: string | Nothing, to: string | Nothing, repositories: Repository[]): Span[];
    sieves(manifest: Manifest, filters: Filter[]): Promise<Sieve[]>;
    isUnsure(answer: Answer, within?: Documents): boolean;
  };

  filterNotices: {
    UNSURE: string;
    spelled(filter: Filter): string;
    nodes(
      query: Query,
      answer: Answer,
      addressOf: (text: string, filters: Filter[]) => string,
      within?: Documents,
    ): Promise<HTMLElement[]>;
  };

  references: {
    LINK: RegExp;
    inTabTitle(text: string): Reference | null;
    read(token: string): Reference | null;
    entriesIn(manifest: Manifest, name: string): Promise<Documents>;
  };

  logs: {
    cleaned(line: string): { text: string; noise: string[]; frame: number[] };
    framing(token: string): string | null;
  };

  dashes: { settled(manifest: Manifest, clauses: Clause[]): Promise<Clause[]> };

  query: {
    parse(typed: string): Query;
    isCondition(clause: Clause): boolean;
    flattened(clauses: Clause[]): Clause[];
  };

  levels: {
    blank(manifest: Manifest): Levels;
    atLeast(levels: Levels, level: number): Documents;
    all(levels: Levels): Documents;
    lowest(manifest: Manifest, set: Documents): Levels;
    of(manifest: Manifest, pattern: Pattern): Promise<Levels>;
    united(several: Levels[]): Levels;
    common(several: Levels[]): Levels;
    inside(levels: Levels, set: Documents): Levels;
  };

  compounds: {
    resolved(manifest: Manifest, typed: Clause[]): Promise<Clause[]>;
    asSpelled(clause: Clause): Clause;
    patternsOf(
      words: (string | null)[],
      own: (word: string, at: number) => Pattern,
      joinedAs: (word: string) => Pattern,
    ): Pattern[][];
  };

  phrases: {
    reader(
      manifest: Manifest,
    ): (letters: string, sets: Documents[]) => Promise<Record<"having" | "unread" | "tooLong", Documents>>;
    allowMore(): void;
    isMoreAllowed(): boolean;
  };

  matching: {
    matchAll(manifest: Manifest, typed: Clause[], passing: Promise<Documents>): Promise<Matches>;
    lacking(manifest: Manifest, fact: "number" | "repo"): Promise<Documents>;
    identified(manifest: Manifest, reference: Reference): Promise<Levels>;
  };

  misses: {
    explain(
      manifest: Manifest,
      query: Query,
      matches: Matches,
      passing: Documents,
      count: number,
    ): Promise<Miss>;
  };

  engine: { search(query: Query): Promise<Answer> };

  notices: {
    about(query: Query, answer: Answer, count: number, again?: () => void): Promise<Notices>;
    tryWords(search: SearchToTry, shown: Content): Content;
    onPage(notices: Notices): Content;
    closeList(close: Notices["close"]): Content;
  };

  errors: {
    namesIn(pasted: string, patterns: ErrorPattern[]): [name: string, owner: string | null, sort: string][];
  };

  names: {
    find(query: Query): Promise<NameAnswers>;
    nodes(found: NameAnswers, most: number): Content;
  };

  menus: {
    refill(parent: Element, ...children: Content[]): void;
    arrowKeys(parent: Element, controls: () => Element[]): void;
    menu(name: string, onOpen: () => void, ...content: Content[]): Menu;
    checklist(noun: string): { nodes: HTMLElement[]; show(options: MenuOption[], meant?: KeysMeant): void };
    toggleButton(option: MenuOption, style: string, content?: Content): HTMLElement;
    releaseMenu(name: string, optionsOf: () => Promise<Choices | undefined>): Menu;
    refOptions(repository: Repository, refs: Ref[]): RefOption[];
    refKey(repository: RepositoryName, ref: Ref): string;
    refRemark(repository: Repository, ref: Ref): string;
    refsMeant(repositories: Repository[]): KeysMeant;
    note(words: string): HTMLElement;
    pathField(
      onEdit: (globs: string[], edit: Step) => void,
      attributes: Attributes,
    ): { field: HTMLInputElement; show(globs: string[]): void; globs(): string[] };
    textField(onEdit: (text: string, edit: Step) => void, attributes: Attributes): HTMLInputElement;
  };

  filters: {
    create(
      manifest: Manifest,
      onChange: (filters: Filter[], edit?: Step) => void,
      onFailure: (error: unknown) => undefined,
    ): Record<"bar" | "chips" | "sorter", HTMLElement> & {
      show(filters: Filter[], answer: Answer): void;
      clear(): void;
    };
  };
}
