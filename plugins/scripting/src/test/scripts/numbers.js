var done = parseInt(sdc.lastOffsets.get('lines') || '0');
while (!sdc.isStopped()) {
    var lines = java.nio.file.Files.readAllLines(new java.io.File(sdc.userParams['path']).toPath());
    while (done < lines.size()) {
        var batch = sdc.createBatch();
        var record = sdc.createRecord('line');
        record.value = {n: parseInt(lines.get(done++))};
        record.attributes['colour'] = 'blå';
        batch.add(record);
        batch.process('lines', done);
    }
    java.lang.Thread.sleep(100);
}
