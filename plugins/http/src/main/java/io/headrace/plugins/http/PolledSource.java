package io.headrace.plugins.http;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Item;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Fetches a page at each poll, and stores its records in one commit with the place to go on from. */
final class PolledSource implements PollingType.Source {
    /**
     * A page, and how many of its records are stored already. A last page is asked for again, since it may grow. If it no longer
     * starts with the records that have this checksum, all of it is new. With none taken, the checksum is that of the page before. */
    private record PagePosition(String page, long taken, long checksum) {}

    private final HttpFeed feed;
    private final @Nullable Paging paging;
    private PagePosition stored;
    private PagePosition next = new PagePosition("", 0, 0);
    private long dueNanos = System.nanoTime();

    /** The checksum of the page before, or -1. A server that gives it again has not understood what it was asked for. */
    private long previous;

    PolledSource(HttpFeed feed) {
        this.feed = feed;
        this.paging = feed.config.paging();
        this.stored = feed.position()
                .map(at -> new PagePosition(at.text("page"), at.whole("taken"), at.whole("checksum")))
                .orElse(start());
        resume();
    }

    @Override
    public boolean poll() throws IOException {
        if (dueNanos - System.nanoTime() > 0) {
            return false;
        }
        Caller.RequestHead request = feed.request();
        boolean isGuess = previous >= 0 && paging != null && paging.by() == Paging.By.PAGE;
        try (HttpAnswer answer = feed.open(
                paging == null
                        ? request
                        : new Caller.RequestHead(paging.locate(request.url(), next.page()), request.headers()),
                isGuess)) {
            if (answer.status() != 404 && take(answer)) {
                return true;
            }
        } catch (IOException | HeadraceException | RecordFault e) {
            throw feed.failure(e);
        }
        if (paging != null && paging.fromStart() && !stored.equals(start())) {
            store(start());
        }
        resume();
        dueNanos = System.nanoTime() + feed.config.interval().toNanos();
        return false;
    }

    @Override
    public Duration pause() {
        return Duration.ofNanos(dueNanos - System.nanoTime());
    }

    /** Returns whether another page follows. */
    private boolean take(HttpAnswer answer) throws IOException {
        Page page = new Page(feed, answer);
        if (paging != null) {
            page.check(paging, next.equals(start()));
        }
        long skipped =
                next.taken() > 0 && read(page, next.taken(), Long.MAX_VALUE).equals(next) ? next.taken() : 0;
        PagePosition whole = read(page, Long.MAX_VALUE, skipped);
        String following =
                paging == null ? "" : paging.next(next.page(), (int) whole.taken(), answer, page.field(paging.field()));
        if (whole.taken() > 0 && whole.checksum() == previous && paging != null && paging.hasParameter()) {
            throw new IOException(Hosts.nameOf(answer.url())
                    + " gave the same records for the next page. Set paging.parameter to the name that it reads.");
        }
        boolean goesOn = !following.isEmpty() && !following.equals(next.page());
        PagePosition after = paging == null
                ? start()
                // A numbered page is known to be full only once the next one has records.
                : paging.by() == Paging.By.PAGE
                        ? (goesOn ? whole : stored)
                        : goesOn ? new PagePosition(following, 0, whole.checksum()) : whole;
        if (whole.taken() > skipped || !after.equals(stored)) {
            store(after);
        }
        previous = whole.checksum();
        next = new PagePosition(following, 0, 0);
        // A feed that always names a next page has no other way to show its end.
        return goesOn && (whole.taken() > 0 || (paging != null && paging.fromStart()));
    }

    /** Goes through the page's first {@code most} records, and adds those after the first {@code skipped}. */
    private PagePosition read(Page page, long most, long skipped) throws IOException {
        Map<String, String> attributes = page.answer.attributes("");
        CRC32C checksum = new CRC32C();
        long count = 0;
        try (Records records = page.records()) {
            for (Item item; count < most && (item = records.next()) != null; ) {
                checksum.update(item.value.array(), 0, item.value.length());
                if (count++ >= skipped) {
                    feed.add(item, attributes, page.answer);
                }
            }
        }
        return new PagePosition(next.page(), count, checksum.getValue());
    }

    private void resume() {
        next = stored;
        previous = stored.taken() == 0 && !stored.equals(start()) ? stored.checksum() : -1;
    }

    private void store(PagePosition place) throws IOException {
        feed.commit("page", place.page(), "taken", place.taken(), "checksum", place.checksum());
        stored = place;
    }

    private PagePosition start() {
        return new PagePosition(paging == null ? "" : paging.first(), 0, 0);
    }
}
