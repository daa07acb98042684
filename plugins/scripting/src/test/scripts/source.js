var n = sdc.lastOffsets.containsKey('') ? parseInt(sdc.lastOffsets.get('')) : 0;
while (!sdc.isStopped()) {
    if (n == sdc.userParams['upTo']) {
        java.lang.Thread.sleep(10);
        continue;
    }
    var batch = sdc.createBatch();
    var record = sdc.createRecord('made');
    record.value = {n: ++n};
    record.attributes['kind'] = 'made';
    batch.add([record]);
    batch.addError(record, 'odd');
    batch.addEvent(sdc.createEvent('batch', 1));
    batch.process('', n);
}
