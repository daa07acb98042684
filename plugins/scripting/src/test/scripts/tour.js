// With the bare names of older scripts.
for (var i = 0; i < records.length; i++) {
    var record = records[i];
    state['count'] += 1;
    var event = sdcFunctions.createEvent('seen', 1);
    event.value = {count: state['count']};
    sdcFunctions.toEvent(event);
    if (record.value.list.length === 0) {
        error.write(record, 'empty');
        continue;
    }
    record.value.n += 1;
    record.value.list.push('é');
    delete record.value.drop;
    record.value.count = state['count'];
    record.value.none = NULL_INTEGER;
    if (sdc.getFieldNull(record, '/none') !== sdc.NULL_INTEGER) {
        throw 'not a typed null';
    }
    record.attributes.remove('x-gone');
    output.write(record);

    var made = sdc.createRecord('made');
    made.value = sdc.createMap(true);
    made.value['from'] = record.sourceId;
    made.value['seq'] = record.changeHeaders['Q_H_OPERATION'];
    output.write(made);
}
