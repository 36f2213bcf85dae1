import base64


async def faulty_content(call, args):
    data = base64.b64encode(bytes(args.binary)).decode()
    return [
        {"type": "image", "data": data, "mimeType": "image/png"},
        {"type": "resource", "resource": {"uri": "test://file", "blob": data}},
        {"type": "text", "text": "x" * args.text},
    ]
