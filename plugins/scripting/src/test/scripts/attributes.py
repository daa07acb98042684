# -*- coding: utf-8 -*-
try:
    sdc.importLock()
    import json
finally:
    sdc.importUnlock()

for record in sdc.records:
    fields = [{'name': 'id', 'type': 'int'}, {'name': 'region', 'type': 'string'}]
    gone = record.value.pop('gone', False)
    record.attributes['targetDirectory'] = record.value['region']
    record.attributes['avroSchema'] = json.dumps({'type': 'record', 'name': sdc.userParams['name'], 'fields': fields})
    record.attributes['sdc.operation.type'] = '2' if gone else '1'
    if gone:
        record.attributes['roll'] = 'true'
    sdc.output.write(record)
