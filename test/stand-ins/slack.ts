import { type Call, json, type Reply } from "./faults.ts";
import { startServer } from "./server.ts";
import { findButtons, labelOf, type Shown, textOf } from "./slack/blocks.ts";
import { methods } from "./slack/methods.ts";
import { createPeople } from "./slack/people.ts";
import { attachSockets } from "./slack/sockets.ts";
import { BOT, CHANNEL, type Channel, type Message, Refusal, TEAM, Workspace } from "./slack/workspace.ts";

export type { Message };
export type SlackStandIn = Awaited<ReturnType<typeof startSlack>>;

const SCOPES = [
  ...["channels", "groups", "im"].flatMap((family) => [`${family}:history`, `${family}:read`]),
  ...["chat:write", "im:write", "users:read", "users:read.email"],
];

function routeOf(method: string, path: string): string {
  if (path.startsWith("/response/")) return "response_url";
  return path.startsWith("/api/") ? path.slice("/api/".length) : `${method} ${path}`;
}

/** Slack's Web API and Socket Mode, for one workspace with one app. */
export async function startSlack({ scopes = SCOPES } = {}) {
  const [botToken, appToken] = ["xoxb-stand-in-bot-token", "xapp-stand-in-app-token"];
  const slack = new Workspace([...scopes]);
  const revoked = new Set<string>();
  const { server, origin, controls, close } = await startServer(answer, routeOf);
  const sockets = attachSockets(server);
  const { respond, ...people } = createPeople(slack, origin, sockets.deliver);

  function callMethod({ route, headers, query, args }: Call): object {
    const method = methods[route];
    if (!method && route !== "apps.connections.open") throw new Refusal("unknown_method");
    const token = headers.authorization?.replace(/^Bearer /, "") ?? args.token;
    if (!token) throw new Refusal("not_authed");
    if (token !== botToken && token !== appToken) throw new Refusal("invalid_auth");
    if (revoked.has(token)) throw new Refusal("token_revoked");
    if (token !== (method ? botToken : appToken)) throw new Refusal("not_allowed_token_type");
    return method ? method(slack, { ...query, ...args }) : { url: `${origin.replace("http", "ws")}/link` };
  }

  function answer(call: Call): Reply {
    try {
      if (call.route === "response_url") return respond(call);
      return json({ ok: true, ...callMethod(call) }, 200, { "x-oauth-scopes": slack.scopes.join() });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return json({ ok: false, error: error.message, ...error.details }, call.route === "response_url" ? 400 : 200);
    }
  }

  return {
    url: `${origin}/api/`,
    botToken,
    appToken,
    channel: CHANNEL,
    team: TEAM,
    botUser: BOT.user,
    ...controls,
    ...people,
    get messages(): Message[] {
      return slack.all.filter((message) => !message.thread_ts);
    },
    get connections(): number {
      return sockets.count();
    },
    get clockOffset(): number {
      return slack.clockOffset;
    },
    set clockOffset(ms: number) {
      slack.clockOffset = ms;
    },
    ephemerals: slack.ephemerals,
    modalOf: (user: string) => slack.modals.get(user),
    thread: (message: Message) => slack.thread(message),
    textOf,
    buttonsOf: (message: Shown) => findButtons(message).map(labelOf),
    deleteMessage({ channel, ts }: Message): void {
      slack.all = slack.all.filter((message) => message.channel !== channel || message.ts !== ts);
    },
    setChannel: (id: string, channel: Channel = {}) => void slack.channels.set(id, channel),
    addUser: (id: string, email: string) => void slack.emails.set(email, id),
    revoke(token: string = botToken): () => void {
      revoked.add(token);
      return () => void revoked.delete(token);
    },
    dropSockets: sockets.drop,
    refresh: sockets.refresh,
    async close(): Promise<void> {
      sockets.drop();
      await close();
    },
  };
}
