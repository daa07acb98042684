package io.headrace.conformance;

import io.headrace.conformance.systems.BlobContainer;
import io.headrace.conformance.systems.Landed;

class BlobTargetIT extends StoreTargetSuite {
    @Override
    protected Landed newDestination() throws Exception {
        return new Landed(new BlobContainer());
    }
}
