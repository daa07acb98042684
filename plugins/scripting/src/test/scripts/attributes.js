for (var i = 0; i < sdc.records.length; i++) {
    var record = sdc.records[i];
    var fields = [{name: 'id', type: 'int'}, {name: 'region', type: 'string'}];
    var gone = record.value.gone;
    delete record.value.gone;
    record.attributes['targetDirectory'] = '' + record.value.region;
    record.attributes['avroSchema'] = JSON.stringify({type: 'record', name: sdc.userParams['name'], fields: fields});
    record.attributes['sdc.operation.type'] = gone ? 4 / 2 : 1;
    if (gone) {
        record.attributes['roll'] = 'true';
    }
    sdc.output.write(record);
}
