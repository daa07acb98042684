for record in sdc.records:
    sdc.state['count'] += 1
    event = sdc.createEvent('seen', 1)
    event.value = {'count': sdc.state['count']}
    sdc.toEvent(event)
    if not record.value['list']:
        sdc.error.write(record, 'empty')
        continue
    record.value['n'] += 1
    record.value['list'].append('é')
    del record.value['drop']
    record.value['count'] = sdc.state['count']
    record.value['none'] = sdc.NULL_INTEGER
    assert sdc.getFieldNull(record, '/none') == sdc.NULL_INTEGER
    del record.attributes['x-gone']
    sdc.output.write(record)

    made = sdc.createRecord('made')
    made.value = sdc.createMap(True)
    made.value['from'] = record.sourceId
    made.value['seq'] = record.changeHeaders['Q_H_OPERATION']
    sdc.output.write(made)
