import { createServer, type Server } from "node:http";
import { SITE_PAGES } from "../../contracts/core/site.js";

/** Serves the pages that a URL argument names. Nothing in a response depends on the time or the machine. */
export function siteServer(onRequest: () => void): Server {
  return createServer((request, response) => {
    onRequest();
    const page = SITE_PAGES.get(request.url?.split("?", 1)[0] ?? "");
    response.sendDate = false;
    response.writeHead(page ? 200 : 404, { "content-type": `text/${page ? "html" : "plain"}; charset=utf-8` });
    response.end(page ?? "Not found\n");
  });
}
