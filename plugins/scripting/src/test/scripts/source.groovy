n = sdc.lastOffsets.containsKey('') ? sdc.lastOffsets.get('') as int : 0
while (!sdc.isStopped()) {
    if (n == sdc.userParams['upTo'] as int) {
        sleep(10)
        continue
    }
    batch = sdc.createBatch()
    record = sdc.createRecord('made')
    record.value = [n: ++n]
    record.attributes['kind'] = 'made'
    batch.add(record)
    batch.addError(record, 'odd')
    batch.addEvent(sdc.createEvent('batch', 1))
    batch.process('', n.toString())
}
