done = (sdc.lastOffsets.get('lines') ?: '0') as int
while (!sdc.isStopped()) {
    for (line in new File(sdc.userParams['path']).readLines().drop(done)) {
        batch = sdc.createBatch()
        record = sdc.createRecord('line')
        record.value = [n: line as int]
        record.attributes['colour'] = 'blå'
        batch.add(record)
        batch.process('lines', (++done).toString())
    }
    sleep(100)
}
