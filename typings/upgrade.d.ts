// What the scripts of the upgrade view offer each other.

interface BreakSection {
  total: number;
  certain: number;
  groups: { heading: Fragment[]; lines: Fragment[][] }[];
  notListed: number;
}

/** It has only a `lead` if the code was not compared. */
interface Breaks {
  lead: string;
  breaks?: BreakSection;
  deprecations?: BreakSection;
  restTotal?: number;
  rest?(): Promise<BreakSection>;
  limits?: string;
  linesShown?: number;
}

interface BreakFilter {
  isInPath?(path: string): boolean;
  isMentioned?(sentence: string): boolean;
}

interface UpgradeFilter {
  passes(entry: number): boolean;
  ofChanges: BreakFilter;
  clauses: Clause[];
  said: string;
  isUnsure: boolean;
  nodes: Content;
  caveats: string[];
}

/** What search/own_code.py and search/gathered_notes.py add. All but `watched` are files of the index. */
interface ListedRepository {
  own?: string;
  watched?: string[];
  inWatched?: string;
  touches?: string;
  notes?: string;
}

/** What an address chooses. `address` is its full form, and `notices` say what in it was not found. */
interface UpgradeChoice {
  repo: string;
  repository: Repository;
  from: Ref;
  to: Ref;
  parameters: URLSearchParams;
  address: string[][];
  notices: Content;
}

/** `changes` is what the filter leaves of the `whole`. */
interface ShownUpgrade {
  repository: Repository;
  from: Ref;
  to: Ref;
  whole: Comparison;
  changes: Comparison;
  filter: UpgradeFilter | null;
}

type MarkdownBlocks = string | Nothing | MarkdownBlocks[];

/** A section of the view. `title` is its heading in Markdown, if that differs. */
interface UpgradePart {
  id: string;
  heading: string;
  title?: string;
  count?: number;
  isAlarm?: boolean;
  style?: string;
  content: Content;
  markdown(): MarkdownBlocks | Promise<MarkdownBlocks>;
}

interface Pullbook {
  upgrade: {
    webAddress(repository: RepositoryName, row: Row): string;
    count(count: number): Content;
    fold(words: Content, ...content: Content[]): HTMLElement;
    fewOf<Item>(
      items: Item[],
      most: number,
      nodesOf: (some: Item[]) => Content,
      one: string,
      many?: string,
    ): Content;
    lazyFold(words: Content, load: () => Promise<Content>): HTMLElement;
    sections(parts: UpgradePart[]): Promise<HTMLElement[]>;
    contents(parts: UpgradePart[]): HTMLElement;
    markdown(upgrade: ShownUpgrade, parts: UpgradePart[]): Promise<string>;
  };

  upgradeChooser: {
    read(parameters: URLSearchParams, all: ListedRepository[]): Promise<UpgradeChoice>;
    create(onChoose: (parameters: URLSearchParams, step: Step) => void): {
      node: HTMLElement;
      show(choice: UpgradeChoice, all: ListedRepository[]): void;
      showWords(text: string): void;
      choose(changes: Record<string, string>, edit?: Step): void;
    };
  };

  upgradeEntries: {
    side(upgrade: ShownUpgrade, name: "gain" | "loss", none?: string): Promise<UpgradePart | null>;
    watched(upgrade: ShownUpgrade): Promise<UpgradePart | null>;
    touching(upgrade: ShownUpgrade): Promise<UpgradePart | null>;
  };

  upgradeOwn: { parts(upgrade: ShownUpgrade): Promise<UpgradePart[]> };

  upgradeNotes: { part(upgrade: ShownUpgrade): Promise<UpgradePart | null> };

  upgradeSteps: {
    picture(upgrade: ShownUpgrade, choose: (ends: Record<string, string>) => void): Promise<Content>;
  };

  breaks: {
    compare(repository: Repository, from: Ref, to: Ref, lost: number[], only?: BreakFilter): Promise<Breaks>;
    part(breaks: Breaks): UpgradePart;
  };

  upgradeFilter: {
    of(
      parameters: URLSearchParams,
      repository: Repository,
      whole: Comparison,
      again: () => void,
    ): Promise<UpgradeFilter | null>;
  };
}
