package io.headrace.plugins.stages.aggregate;

import io.headrace.engine.flow.KeyedState;

/** Windows of one length, which start at every multiple of the slide. */
record FixedWindowing(long length, long slide, Windows windows, KeyedState state) implements Windowing {
    /** A record that one of its windows can no longer take is in none of them, so that it is either counted or late. */
    @Override
    public boolean add(long micros) {
        long first = (Math.floorDiv(micros - length, slide) + 1) * slide;
        if (first + length <= state.now()) {
            return false;
        }
        for (long start = first; start <= micros; start += slide) {
            if (windows.add(start)) {
                state.setTimer(windows.key(start), start + length);
            }
        }
        return true;
    }

    @Override
    public Span end(long id, long timerMicros) {
        return new Span(id, timerMicros);
    }
}
