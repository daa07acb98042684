import time

done = int(sdc.lastOffsets.get('lines') or 0)
while not sdc.isStopped():
    with open(sdc.userParams['path']) as numbers:
        lines = numbers.readlines()
    for line in lines[done:]:
        done += 1
        batch = sdc.createBatch()
        record = sdc.createRecord('line')
        record.value = {'n': int(line)}
        record.attributes['colour'] = u'blå'
        batch.add(record)
        batch.process('lines', str(done))
    time.sleep(0.1)
