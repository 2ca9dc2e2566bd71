import type { JsonObject } from "../../base/json.js";
import type { Note } from "../../model/recording.js";

/** The way to the client. `about` is the request being served, for transports that give each its own stream. */
export interface ClientEnd {
  send(message: JsonObject, about?: JsonObject): void;
  /** Sends a line that is no message. */
  sendLine(line: Buffer, about?: JsonObject): void;
  hangUp(): void;
}

/** The way to the server, or to whatever stands in for it. */
export interface ServerEnd {
  /** `about`: the request that it cancels, where its id alone may not tell. */
  send(message: JsonObject, about?: JsonObject): void;
  /** Passes on a line that is no message, where there is a real server to take it. */
  sendLine?(line: Buffer): void;
  /** The client will send no more. Resolves when what it asked has been answered, or given up on. */
  finish(): Promise<void>;
  /** Lets go of everything. */
  destroy(): Promise<void>;
  /** Resolves if the server is gone for good. */
  ended?: Promise<unknown>;
}

/** Opens one connection. Recording, faults and the lock each wrap one of these in another. */
export type Connect = (client: ClientEnd) => ServerEnd;

/** Records what crosses here. */
export function recorded(note: Note, connect: Connect): Connect {
  return (client) => {
    const server = connect({
      send(message, about) {
        client.send(message, about);
        note({ kind: "received", message });
      },
      sendLine(line, about) {
        client.sendLine(line, about);
        note({ kind: "noise", from: "server", text: line.toString() });
      },
      hangUp() {
        note({ kind: "end", by: "server" });
        client.hangUp();
      },
    });
    return {
      ...server,
      send(message) {
        note({ kind: "sent", message });
        server.send(message);
      },
      sendLine(line) {
        note({ kind: "noise", from: "client", text: line.toString() });
        server.sendLine?.(line);
      },
      finish() {
        note({ kind: "end", by: "client" });
        return server.finish();
      },
    };
  };
}
