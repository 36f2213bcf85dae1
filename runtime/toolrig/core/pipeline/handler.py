from toolrig.base.results import Result
from toolrig.core.call import Call


async def run_handler(call: Call) -> Result:
    binding = call.tool.binding
    call.begun = True
    returned = await binding.handler(call, binding.stub.input_type.model_validate(call.own_arguments))
    return Result.success(returned)
