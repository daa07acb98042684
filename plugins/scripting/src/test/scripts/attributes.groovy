import groovy.json.JsonOutput

for (record in sdc.records) {
    def fields = [[name: 'id', type: 'int'], [name: 'region', type: 'string']]
    def gone = record.value.remove('gone')
    record.attributes['targetDirectory'] = "${record.value.region}"
    record.attributes['avroSchema'] = JsonOutput.toJson([type: 'record', name: sdc.userParams['name'], fields: fields])
    record.attributes['sdc.operation.type'] = gone ? '2' : '1'
    if (gone) {
        record.attributes['roll'] = 'true'
    }
    sdc.output.write(record)
}
