"""The warden: the process outside the shared sandbox that holds it open and is its only way to the world.

It runs the proxy, forwards ports and keeps the covers on. It outlives the server that started it, as jobs do, and
ends once no server is connected and nothing runs inside. Servers talk to it in lines of JSON over a Unix socket.
"""
