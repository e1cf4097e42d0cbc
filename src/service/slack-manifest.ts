/** The Slack app that sereno needs. slack-app-manifest.yaml holds the same, for pasting into Slack. */
export const slackManifest = {
  display_information: {
    name: "sereno",
    description: "Works on your repositories at night, and asks before it acts.",
  },
  features: {
    bot_user: { display_name: "sereno", always_online: false },
    app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
  },
  oauth_config: {
    scopes: { bot: ["chat:write", "channels:history", "groups:history", "im:history", "im:write"] },
  },
  settings: {
    socket_mode_enabled: true,
    interactivity: { is_enabled: true },
    org_deploy_enabled: false,
    token_rotation_enabled: false,
  },
};
