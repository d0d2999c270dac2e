-- Two ways to draw a buffer of sprites. Each gives a mesh, and a function that updates it.
local ffi = require "ffi"
local gp = require "gpuprim"

local meshes = {}

local FORMAT = {
  { "VertexPosition", "float", 2 },
  { "Depth", "float", 1 },
  { "VertexColor", "byte", 4 },
}

-- LÖVE does not tell a mesh's name in OpenGL, but leaves a new one bound.
local function bound_buffer()
  local GL_ARRAY_BUFFER_BINDING = 0x8894
  ffi.cdef "void *SDL_GL_GetProcAddress(const char *name);"
  local sdl, name = ffi.os == "Windows" and ffi.load "SDL2" or ffi.C, ffi.new "int[1]"
  local get = ffi.cast("void (*)(unsigned, int *)", sdl.SDL_GL_GetProcAddress "glGetIntegerv")
  get(GL_ARRAY_BUFFER_BINDING, name)
  return name[0]
end

--- On a GPU, the sprites never leave it. After love.window.setMode, make the mesh again.
function meshes.shared(sprites)
  local mesh = love.graphics.newMesh(FORMAT, #sprites, "points", "dynamic")
  local shared = gp.gl_buffer(bound_buffer(), sprites.type, #sprites)
  print(shared)
  local function write(vertices) sprites:copy { out = vertices } end
  return mesh, function() shared:run(write) end
end

--- They are read back into LÖVE's own data, which it then sends to the GPU.
function meshes.copied(sprites)
  local mesh = love.graphics.newMesh(FORMAT, #sprites, "points", "stream")
  local data = love.data.newByteData(#sprites * sprites.type.size)
  local vertices = gp.wrap(data:getFFIPointer(), sprites.type, #sprites,
    { device = "cpu", owner = data })
  return mesh, function()
    sprites:fetch({ out = vertices }):wait()
    mesh:setVertices(data)
  end
end

return meshes
