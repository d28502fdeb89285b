version: v2
lint:
  use:
    - STANDARD
    - COMMENT_RPC
  except:
    # A service's name is in every URL, where "NodeService" would say no more than "Node".
    - SERVICE_SUFFIX
    # Zero is a real value in several enums, such as CODE_OK, and what is stored and hashed depends on it.
    - ENUM_ZERO_VALUE_SUFFIX
  # These must match what ICS-23 and gRPC define.
  ignore:
    - cosmos
    - grpc
