group: faulty
title: Faulty
description: A hook that cannot be imported, and content over the size limit.
hooks:
  events: {FilesChanged: "broken:files_changed"}

tools:
  faulty_content:
    description: Return an image, a file and a text of these sizes.
    effect: read
    scopes: [shell:read]
    input:
      properties:
        binary: {type: integer, description: Bytes in the image and in the file.}
        text: {type: integer, description: Characters of text.}
      required: [binary, text]
    result: content
