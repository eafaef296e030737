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

interface Pullbook {
  upgrade: {
    webAddress(repository: RepositoryName, row: Row): string;
    shownKinds(difference: Difference, options?: { alwaysBreaking?: boolean }): [string, number[]][];
    markdown(
      repository: Repository,
      from: string,
      to: string,
      comparison: Comparison,
      breaks: Breaks,
      filtered: string[],
    ): Promise<string>;
  };

  breaks: {
    compare(repository: Repository, from: Ref, to: Ref, lost: number[], only?: BreakFilter): Promise<Breaks>;
    nodes(breaks: Breaks): Promise<HTMLElement>;
    markdown(breaks: Breaks): (string | Nothing)[];
  };

  upgradeFilter: {
    of(
      parameters: URLSearchParams,
      repository: Repository,
      whole: Comparison,
      again: () => void,
    ): Promise<{
      passes(entry: number): boolean;
      ofChanges: BreakFilter;
      clauses: Clause[];
      said: string;
      isUnsure: boolean;
      nodes: Content;
      caveats: string[];
    } | null>;
  };
}
