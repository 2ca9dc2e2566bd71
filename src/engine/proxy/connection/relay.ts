// A program: a client starts it as a stdio server, and it carries the bytes to and from a port of relay-front.ts.
import { connect } from "node:net";

const socket = connect({ host: "127.0.0.1", port: Number(process.argv[2]), noDelay: true });
socket.on("error", (error) => console.error(`shakedown: the replaying server is closed (${error.message}).`));
socket.on("close", (failed) => {
  process.exitCode = failed || !process.stdin.readableEnded ? 1 : 0;
  process.stdin.destroy();
});
process.stdout.on("error", () => socket.destroy());
process.stdin.pipe(socket).pipe(process.stdout);
