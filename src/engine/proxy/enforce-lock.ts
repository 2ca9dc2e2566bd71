import { unwatchFile, watchFile } from "node:fs";
import { resolve } from "node:path";
import { type JsonObject, objectOf } from "../base/json.js";
import { named } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import { type Contract, contractOf, readLock, sealed, spellingOf } from "../contract/contract.js";
import { fingerprint } from "../contract/drift.js";
import { isResponse } from "../model/mcp.js";
import type { Note } from "../model/recording.js";
import { shellWord } from "../process/shell.js";
import type { Workspace } from "../project/workspace.js";
import { isRequest, toolErrorFor, toolOf, withResult } from "../protocol/messages.js";
import type { Redactor } from "../secrets/redactor.js";
import type { Connect } from "./connection/ends.js";
import { OwnRequests } from "./connection/own-requests.js";

const WATCH_MS = 500;

/** A lock file as it is now. One that has become unreadable goes on meaning what it last did. */
export class Lock {
  private contract: Contract;
  private approved = new Set<string>();
  private respell: ReturnType<typeof spellingOf> = (value) => value;

  constructor(
    readonly workspace: Pick<Workspace, "root" | "flags">,
    readonly file: string,
    private readonly redactor: Redactor,
  ) {
    this.contract = this.read();
  }

  /** Calls `changed` whenever the file was written again, until the returned function is called. */
  watch(changed: () => void, warn: (text: string) => void): () => void {
    const path = resolve(this.workspace.root, this.file);
    const reread = (): void => {
      try {
        this.contract = this.read();
        changed();
      } catch (error) {
        warn(`The lock stays as it was. ${messageOf(error)}`);
      }
    };
    watchFile(path, { interval: WATCH_MS, persistent: false }, reread);
    return () => unwatchFile(path, reread);
  }

  allowsTool(tool: unknown): boolean {
    return this.approved.has(fingerprint(tool)) || this.approved.has(fingerprint(this.asLocked(tool)));
  }

  allowsInstructions(given: unknown): boolean {
    const { instructions } = contractOf({ instructions: given });
    return (
      [undefined, this.contract.instructions].includes(instructions) ||
      this.asLocked(instructions) === this.contract.instructions
    );
  }

  private asLocked<T>(value: T): T {
    return this.respell(sealed(value, this.redactor));
  }

  private read(): Contract {
    const contract = readLock(this.workspace.root, this.file);
    this.respell = spellingOf(contract);
    this.approved = new Set(contract.tools.map(fingerprint));
    return contract;
  }
}

/**
 * Lets only the locked contract through. Replies are filtered by their shape, not their id, which a server chooses.
 * The tools are listed afresh before each call, because a server need not announce a change.
 */
export function withLock(lock: Lock, note: Note, warn: (text: string) => void, connect: Connect): Connect {
  return (client) => {
    const told = new Set<string>();
    let takesNotices = false;
    let turn = Promise.resolve();
    const tell = (action: string, detail: string): void => {
      if (told.has(detail) && action !== "refuse") return;
      told.add(detail);
      note({ kind: "action", action, detail });
      warn(
        `${detail} Review it with shakedown diff ${shellWord(lock.file)}${lock.workspace.flags}, and accept it with shakedown lock.`,
      );
    };

    const filtered = (message: JsonObject): JsonObject => {
      const { tools, instructions, protocolVersion } = objectOf(message.result);
      takesNotices ||= protocolVersion !== undefined;
      let reply = message;
      if (!lock.allowsInstructions(instructions)) {
        tell("withhold", "The server's instructions differ from the lock, and were withheld.");
        reply = withResult(reply, { instructions: undefined });
      }
      const hidden = Array.isArray(tools) ? tools.filter((tool) => !lock.allowsTool(tool)) : [];
      for (const tool of hidden)
        tell("hide", `The tool ${named(objectOf(tool).name)} is new or changed, and was hidden.`);
      return hidden.length > 0
        ? withResult(reply, { tools: [tools].flat().filter((tool) => !hidden.includes(tool)) })
        : reply;
    };

    const ownRequests: OwnRequests = new OwnRequests((message) => server.send(message));
    const server = connect({
      send: (message, about) => ownRequests.takes(message) || client.send(filtered(message), about),
      // What we cannot read, a more lenient client might.
      sendLine: (line) => note({ kind: "noise", from: "server", text: line.toString() }),
      hangUp: () => client.hangUp(),
    });
    const unwatch = lock.watch(
      () => takesNotices && client.send({ jsonrpc: "2.0", method: "notifications/tools/list_changed" }),
      warn,
    );

    const forward = async (
      message: JsonObject,
      listing: Promise<JsonObject[] | undefined> | undefined,
    ): Promise<void> => {
      if (!listing) return server.send(message);
      const tools = await listing;
      const entries = tools?.filter(({ name }) => name === toolOf(message)) ?? [];
      if (entries.length > 0 && entries.every((tool) => lock.allowsTool(tool))) return server.send(message);
      const why = !tools
        ? "the server's tools could not be listed"
        : entries.length > 0
          ? "it is new or changed"
          : "the server does not list it";
      const detail = `The call to ${named(toolOf(message))} was refused under the lock: ${why}.`;
      tell("refuse", detail);
      if (isRequest(message))
        client.send(
          toolErrorFor(
            message,
            `${detail} A person can review the change with shakedown diff, and accept it with shakedown lock.`,
          ),
          message,
        );
    };

    return {
      send(message) {
        // The server may be waiting for this answer before it lists anything.
        if (isResponse(message)) return server.send(message);
        turn = turn.then(() =>
          forward(message, toolOf(message) === undefined ? undefined : ownRequests.tools(message)),
        );
      },
      async finish() {
        await turn;
        await server.finish();
      },
      destroy() {
        unwatch();
        ownRequests.abandon();
        return server.destroy();
      },
    };
  };
}
