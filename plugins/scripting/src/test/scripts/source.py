import time

n = int(sdc.lastOffsets.get('')) if sdc.lastOffsets.containsKey('') else 0
while not sdc.isStopped():
    if n == int(sdc.userParams['upTo']):
        time.sleep(0.01)
        continue
    n += 1
    batch = sdc.createBatch()
    record = sdc.createRecord('made')
    record.value = {'n': n}
    record.attributes['kind'] = 'made'
    batch.add([record])
    batch.addError(record, 'odd')
    batch.addEvent(sdc.createEvent('batch', 1))
    batch.process('', str(n))
