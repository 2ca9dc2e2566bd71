import { existsSync } from "node:fs";
import { arch, type } from "node:os";
import { VERSION } from "../base/version.js";
import { until } from "../base/wait.js";
import { PROVENANCE_VERSION, type Provenance } from "../model/provenance.js";
import { nextProcessTable } from "../process/process-table.js";
import { processesOfRun } from "../process/run-processes.js";
import type { Scratch } from "../process/scratch.js";
import type { Mutant } from "./negative-controls.js";

/** A process that has just been killed may be listed a moment longer. */
const DYING_MS = 1000;

/** Gathers a run's provenance while it goes on. */
export class ProvenanceNotes {
  readonly notes: Provenance = {
    version: PROVENANCE_VERSION,
    runner: { version: VERSION, node: process.version, os: type(), architecture: arch() },
    trialsStartedMs: [],
    negativeControls: [],
  };
  private readonly began = performance.now();

  trialBegins(): void {
    this.notes.trialsStartedMs.push(this.now());
  }

  /** `trial` is the one whose history was spoilt. */
  runNegativeControl({ mutation, expected, objections }: Mutant, trial: string): void {
    const startedMs = this.now();
    let objected: string[] = [];
    try {
      objected = objections();
    } catch {
      // No real trial gave this history. That it could not be judged counts against an export, and not against the run.
    }
    this.notes.negativeControls.push({ mutation, expected, objected, trial, startedMs, ms: this.now() - startedMs });
  }

  /** Once the run's folder has been released. */
  async lookForLeftovers({ root: folder, processes: known }: Scratch, failedCleanups: number): Promise<void> {
    const startedMs = this.now();
    let processes: number | undefined;
    await until(async () => {
      const table = await nextProcessTable();
      processes = table && processesOfRun(table, folder, known).length;
      return !processes;
    }, DYING_MS);
    this.notes.ending = {
      folder: existsSync(folder),
      processes,
      failedCleanups,
      startedMs,
      ms: this.now() - startedMs,
    };
  }

  private now(): number {
    return Math.floor(performance.now() - this.began);
  }
}
