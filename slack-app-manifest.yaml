# At https://api.slack.com/apps choose Create New App, From a manifest, and paste this file. Then:
# 1. Install the app. Its bot token (xoxb-) is SLACK_BOT_TOKEN.
# 2. Under Basic Information, make an app-level token with connections:write. That (xapp-) is SLACK_APP_TOKEN.
# 3. To use a channel, invite the app to it.
# Make one app for each machine: Slack sends a click to only one of an app's listeners.
display_information:
  name: sereno
  description: Works on your repositories at night, and asks before it acts.
features:
  bot_user:
    display_name: sereno
    always_online: false
  app_home: # lets an approver reply in a direct message
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      - chat:write # post and update its messages
      - channels:history # find its messages and their replies in a channel,
      - groups:history # in a private channel,
      - im:history # and in a direct message
      - im:write # open a direct message
settings:
  socket_mode_enabled: true # no public URL
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
