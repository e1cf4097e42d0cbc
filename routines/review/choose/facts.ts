import type { Project } from "../../../src/index.ts";
import type { Advisory, Finding, Hold } from "../data.ts";
import type { Package, Release } from "../lookup/packument.ts";
import { groupBy, idOf } from "../names.ts";
import type { Options } from "../options.ts";
import { currentOf } from "../versions.ts";

/** All that choosing knows. */
export interface Facts {
  project: Omit<Project, "registryFor">;
  packages: ReadonlyMap<string, Package>;
  /** Why a package could not be looked up. */
  failures: ReadonlyMap<string, string>;
  advisories: ReadonlyMap<string, Advisory[]>;
  holds: Hold[];
  /** Nothing published later is old enough. */
  cutoff: number;
  /** Ranges of Node that an update must not give up. */
  nodes: string[];
  /** Expo's pinned ranges, in a project that uses it. */
  expo: Record<string, string> | "unknown" | undefined;
  options: Options;
}

/** One version of a package in use. */
export interface Used {
  name: string;
  version: string;
}

/** A direct dependency at one version, wherever it is asked for. */
export interface Subject extends Used {
  /** The manifests in which it goes by its own name, and so can be another's peer. */
  manifests: string[];
  development: boolean;
}

export interface Step {
  used: Used;
  to: Release;
  transitive: boolean;
  fixes: Finding[];
}

export function subjectsOf(project: Facts["project"]): Subject[] {
  const known = project.dependencies.flatMap((dependency) => {
    const version = currentOf(dependency);
    return version ? [{ ...dependency, version }] : [];
  });
  return [...groupBy(known, idOf).values()].flatMap((uses) =>
    uses.slice(0, 1).map(({ name, version }) => ({
      name,
      version,
      manifests: uses.filter((use) => use.key === name).map((use) => use.manifest),
      development: uses.every((use) => use.kind === "dev"),
    })),
  );
}
