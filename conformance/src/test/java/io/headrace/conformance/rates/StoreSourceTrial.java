package io.headrace.conformance.rates;

import io.headrace.rig.Shelf;
import java.util.List;

/** The {@code s3} or {@code azure-blob} source, beside the store's client, which lists the objects and gets each into memory. */
final class StoreSourceTrial extends SourceTrial {
    private final Shelf shelf;
    private final String address;

    StoreSourceTrial(int count, Shelf shelf, String address) throws Exception {
        super(count);
        this.shelf = shelf;
        this.address = address;
        stock(shelf, count);
    }

    /** Opens a shelf, and puts files of orders into its folder {@code in}. */
    static void stock(Shelf shelf, int count) throws Exception {
        shelf.open("rates").close();
        List<byte[]> files = Orders.lines(count, Orders.PER_FILE);
        for (int i = 0; i < files.size(); i++) {
            shelf.put("in/" + i + ".ndjson", files.get(i));
        }
    }

    /** The keys of a source that reads those files at its first listing. */
    static String keysOf(Shelf shelf, String address) {
        return shelf.keys(address) + ", path: in" + (shelf.takesSettle() ? ", settle: 0s" : "");
    }

    @Override
    String keys() {
        return keysOf(shelf, address);
    }

    @Override
    void read(SyncedLog log) throws Exception {
        for (String path : shelf.paths()) {
            log.write(shelf.get(path));
        }
    }
}
