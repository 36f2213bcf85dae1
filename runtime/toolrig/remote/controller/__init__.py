"""The side that workers connect to: who may join, who is online, and the calls and transfers sent to them."""
