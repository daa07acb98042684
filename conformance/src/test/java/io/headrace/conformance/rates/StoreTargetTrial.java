package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.rig.Shelf;
import java.util.ArrayList;
import java.util.List;

/** The {@code s3} or {@code azure-blob} target, beside the store's client, which puts objects of the same size from memory. */
final class StoreTargetTrial extends TargetTrial {
    private final Shelf shelf;
    private final String address;
    private final List<byte[]> objects;

    StoreTargetTrial(int count, Shelf shelf, String address) throws Exception {
        super(count);
        this.shelf = shelf;
        this.address = address;
        this.objects = Orders.lines(count, Orders.PER_FILE);
        shelf.open("rates").close();
    }

    @Override
    String keys() {
        return shelf.keys(address) + ", root: lake, maxRecords: " + Orders.PER_FILE;
    }

    @Override
    void write(SyncedLog log) throws Exception {
        for (int i = 0; i < objects.size(); i++) {
            shelf.put("lake/" + i + ".json", objects.get(i));
            log.commitPosition(i);
        }
    }

    @Override
    List<String> take() throws Exception {
        List<String> lines = new ArrayList<>();
        for (String path : shelf.paths()) {
            new String(shelf.get(path), UTF_8).lines().forEach(lines::add);
            shelf.delete(path);
        }
        return lines;
    }
}
