// Loaded only behind a proxy. A module of its own, because a bundled CommonJS package has no named exports for import().
export { HttpProxyAgent } from "http-proxy-agent";
export { HttpsProxyAgent } from "https-proxy-agent";
