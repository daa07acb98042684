for (record in sdc.records) {
    sdc.state['count'] += 1
    event = sdc.createEvent('seen', 1)
    event.value = [count: sdc.state['count']]
    sdc.toEvent(event)
    if (!record.value['list']) {
        sdc.error.write(record, 'empty')
        continue
    }
    record.value['n'] += 1
    record.value['list'] << 'é'
    record.value.remove('drop')
    record.value['count'] = sdc.state['count']
    record.value['none'] = sdc.NULL_INTEGER
    assert sdc.getFieldNull(record, '/none') == sdc.NULL_INTEGER
    record.attributes.remove('x-gone')
    sdc.output.write(record)

    made = sdc.createRecord('made')
    made.value = sdc.createMap(true)
    made.value['from'] = record.sourceId
    made.value['seq'] = record.changeHeaders['Q_H_OPERATION']
    sdc.output.write(made)
}
