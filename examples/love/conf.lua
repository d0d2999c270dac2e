function love.conf(settings)
  settings.window.title = "gpuprim: a galaxy"
  settings.window.width, settings.window.height = 960, 540
  settings.modules.audio, settings.modules.sound = false, false
end
