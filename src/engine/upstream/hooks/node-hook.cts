// Runs inside a Node target, before its own code. Most Node clients ignore HTTPS_PROXY, so this sends every connection
// to the stand-in, and trusts its certificates: see environment.ts.
import fs = require("node:fs");
import net = require("node:net");
import tls = require("node:tls");

const standInPort = Number(process.env.SHAKEDOWN_UPSTREAM_PORT);
const direct = new Set((process.env.SHAKEDOWN_UPSTREAM_DIRECT ?? "").split(","));
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1?|0\.0\.0\.0|::ffff:127(\.\d+){3})$/i;

/** In a network of the target's own, whatever listens is its own or was put there for it. */
function listensHere(port: number): boolean {
  const listening = new RegExp(`:${port.toString(16).toUpperCase().padStart(4, "0")} 0+:0000 0A `);
  return ["/proc/net/tcp", "/proc/net/tcp6"].some(
    (table) => fs.existsSync(table) && listening.test(fs.readFileSync(table, "latin1")),
  );
}

function isDirect(host: string, port: number): boolean {
  if (!LOOPBACK.test(host)) return false;
  return port === standInPort || direct.has(String(port)) || (direct.has("listening") && listensHere(port));
}

function redirectConnections(): void {
  net.Socket.prototype.connect = new Proxy(net.Socket.prototype.connect, {
    apply(connect, socket: net.Socket, args: unknown[]) {
      const given: unknown[] = Array.isArray(args[0]) ? args[0] : args;
      const [first, second] = given;
      const options = (
        typeof first === "object" ? first : { port: first, host: typeof second === "string" ? second : undefined }
      ) as net.TcpNetConnectOpts & tls.ConnectionOptions;
      const [host, port] = [options?.host || "localhost", Number(options?.port)];
      if (options?.path || !port || isDirect(host, port)) return Reflect.apply(connect, socket, args);
      // The name is all that tells the stand-in which certificate to show.
      if (socket instanceof tls.TLSSocket && !options.servername)
        (socket as unknown as { setServername(name: string): void }).setServername(host);
      const there = { ...options, host: "127.0.0.1", port: standInPort, localAddress: undefined, blockList: undefined };
      return Reflect.apply(connect, socket, [there, ...given.filter((one) => typeof one === "function")]);
    },
  });
  net.Server.prototype.listen = new Proxy(net.Server.prototype.listen, {
    apply(listen, server: net.Server, args: unknown[]) {
      server.prependOnceListener("listening", () => direct.add(String((server.address() as net.AddressInfo)?.port)));
      return Reflect.apply(listen, server, args);
    },
  });
}

/** NODE_EXTRA_CA_CERTS would load every root at each start, and does nothing for a client that brings its own. */
function trustStandIn(): void {
  const ours = fs.readFileSync(process.env.SHAKEDOWN_UPSTREAM_CA ?? "", "utf8");
  const create = tls.createSecureContext;
  Object.assign(tls, {
    createSecureContext: (options?: tls.SecureContextOptions): tls.SecureContext =>
      create({ ...options, ca: [options?.ca ?? [], ours].flat() }),
  });
}

if (standInPort) {
  redirectConnections();
  trustStandIn();
}
