from toolrig.base.model import to_json_value
from toolrig.base.results import Reply, Result
from toolrig.core.call import Call


async def run_handler(call: Call) -> Result:
    binding = call.tool.binding
    own = {name: value for name, value in call.arguments.items() if name not in call.spec.mixin_parameters}
    call.begun = True
    returned = await binding.handler(call, binding.stub.input_type.model_validate(own))
    reply = returned if isinstance(returned, Reply) else Reply(returned)
    return Result(True, reply.message, to_json_value(reply.output), reply.images, reply.meta)
