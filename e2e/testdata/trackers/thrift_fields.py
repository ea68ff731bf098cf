"""Prints, as JSON by field number, each Thrift struct that is given in hex."""

import json
import sys

from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

for digits in sys.argv[1:]:
    protocol, fields = TBinaryProtocol(TMemoryBuffer(bytes.fromhex(digits))), {}
    while (field := protocol.readFieldBegin())[1] != TType.STOP:
        fields[field[2]] = {TType.STRING: protocol.readString, TType.I64: protocol.readI64}[field[1]]()
    print(json.dumps(fields))
