// Stands between the browser and a scratch daemon, so that a test decides when an answer comes, or what it is.

import { once } from "node:events";
import http from "node:http";

export class Relay {
  #rules = new Set();
  #server = http.createServer((request, response) => {
    const rule = [...this.#rules].find(({ pattern }) => pattern.test(request.url));
    const pass = () => this.#pass(request, response);
    if (rule) rule.handle({ url: new URL(request.url, this.#daemon), request, response, pass });
    else pass();
  });
  #scratch;
  #daemon;

  static async to(test, scratch) {
    const relay = new Relay();
    [relay.#scratch, relay.#daemon] = [scratch, await scratch.url()];
    await once(relay.#server.listen(0, "127.0.0.1"), "listening");
    test.after(() => relay.#server.close().closeAllConnections());
    return relay;
  }

  async ticket() {
    const address = new URL(await this.#scratch.ticket());
    address.port = this.#server.address().port;
    return address.href;
  }

  /** Hands the requests that match to `handle`, until the returned function is called. */
  on(pattern, handle) {
    const rule = { pattern, handle };
    this.#rules.add(rule);
    return () => this.#rules.delete(rule);
  }

  /** Keeps the requests that match waiting until `release`. `asked` settles with the first. */
  hold(pattern) {
    const [first, waiting] = [Promise.withResolvers(), []];
    const end = this.on(pattern, ({ pass }) => first.resolve(waiting.push(pass)));
    return { asked: first.promise, release: () => end() && waiting.forEach((pass) => pass()) };
  }

  /** Answers the requests that match with an error, as the daemon would. */
  fail(pattern, status, error) {
    return this.on(pattern, ({ response }) => response.writeHead(status).end(JSON.stringify({ error })));
  }

  #pass(request, response) {
    if (response.destroyed) return;
    const options = { method: request.method, headers: request.headers, agent: false };
    const onward = http.request(new URL(request.url, this.#daemon), options, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
    onward.end();
  }
}
