TILE = 32

transpose: src/transpose.cpp
	$(CXX) -O2 -DTILE=$(TILE) -o $@ $<
