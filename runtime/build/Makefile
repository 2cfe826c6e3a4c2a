# Builds the agent, the worker and the plugins into $(OUT), with GNU Make 3.81, g++ and nvcc alone.
# `gpusweep deploy --sources DIR` writes this beside the sources and bundle.mk, which lists them.
#
#   CXX        the host compiler
#   CUDACXX    nvcc (default: searched for)
#   CUDAARCHS  like "62" or "53;87" (default: this machine's GPUs)
#
# A board's clock is often wrong, so no rule compares times. Instead an object's directory is named
# after digests of its sources and of the toolchain. After editing a source, `make clean`.
OBJ = obj
OUT = lib

.PHONY: all clean describe prune
all: $(OUT)/worker.stamp

include bundle.mk

flags = -std=c++11 -O3 -DNDEBUG -Icore -Icore/sdk -Icore/handoff
host = $(CXX) $(flags) -fPIC -fvisibility=hidden -pthread
toolchain := $(shell $(CXX) --version | head -n 1)
ifeq ($(BACKEND),cuda)
  nvcc := $(or $(CUDACXX),$(shell sh toolchain.sh nvcc))
  ifeq ($(nvcc),)
    $(error nvcc is neither on PATH nor under /usr/local/cuda*; set CUDACXX in the target's env)
  endif
  architectures := $(subst ;, ,$(or $(CUDAARCHS),$(shell sh toolchain.sh architectures "$(nvcc)" "$(CXX)")))
  toolchain += and $(shell "$(nvcc)" --version | grep release), for \
    $(or $(addprefix sm_,$(architectures)),its default architecture as no GPU was found)
  compile = "$(nvcc)" -ccbin $(CXX) $(flags) -Xcompiler -fPIC,-fvisibility=hidden,-pthread \
    $(foreach each,$(architectures),-gencode arch=compute_$(each),code=sm_$(each) \
                                    -gencode arch=compute_$(each),code=compute_$(each))
else
  compile = $(host)
endif
tools := $(firstword $(shell echo "$(toolchain)" | cksum))
core := $(OBJ)/core-$(CORE_STAMP)-$(tools)
live := $(core)

objects = $(addprefix $(1)/,$(addsuffix .o,$(2)))

# A build that is killed leaves no half-written file under a name that the next one trusts.
whole = mkdir -p $(@D) && $(1) -o $@.part && mv $@.part $@

# A folder that takes no samples is compiled as one file, which halves its time.
joined = core/agent core/sdk/compile core/sdk/user
units = $(foreach folder,$(1),$(if $(filter $(folder),$(joined)),$(folder), \
  $(wildcard $(folder)/*.cpp $(folder)/*.cu)))
$(call objects,$(core),$(joined)): $(core)/%.o:
	$(call whole,$(host) $(addprefix -include ,$(sort $(wildcard $*/*.cpp))) -x c++ -c /dev/null)

$(core)/core/worker/%.o: ; $(call whole,$(host) -c core/worker/$*)
$(core)/core/sdk/%.o: ; $(call whole,$(compile) -c core/sdk/$*)

sdk_objects := $(call objects,$(core),$(call units,$(addprefix core/sdk/,compile user . trace $(BACKEND))))
$(core)/libsdk.a: | $(sdk_objects)
	rm -f $@.part && $(AR) qcs $@.part $(sdk_objects) && mv $@.part $@

define program
$(1)_objects := $(call objects,$(core),$(call units,core/$(1)) $(2))
$(core)/gpusweep-$(1): | $$($(1)_objects)
	$$(call whole,$$(host) $$($(1)_objects) -ldl)
programs += $(core)/gpusweep-$(1)
endef
$(eval $(call program,agent,core/sdk/./system.cpp core/sdk/./strings.cpp))
$(eval $(call program,worker,core/sdk/./system.cpp))

# The SDK's entry point is linked unless the plugin has its own. `$(2)` is its objects' directory.
define plugin
live += $(2)
$(2)/%.o: ; $$(call whole,$$(compile) -Iplugins -Iplugins/$(1) -c plugins/$(1)/$$*)
$(2)/$(BACKEND).so: | $(call objects,$(2),$($(1).sources)) $(core)/libsdk.a
	$$(call whole,$$(compile) -shared $(call objects,$(2),$($(1).sources)) $(core)/libsdk.a \
	  -Xlinker --undefined=gpusweep_plugin_entry -Xlinker --no-undefined \
	  -Xlinker --exclude-libs=libcudart_static.a $(addprefix -l,$($(1).libraries) dl))
.PHONY: $(OUT)/plugins/$(1)
$(OUT)/plugins/$(1): $(2)/$(BACKEND).so
	mkdir -p $$@ && cp -f $$< $$@ && echo $($(1).stamp) >$$@/stamp
endef
$(foreach each,$(PLUGINS),$(eval $(call plugin,$(each),$(OBJ)/$(each)-$($(each).stamp)-$(tools))))

.PHONY: $(OUT)/worker.stamp
$(OUT)/worker.stamp: $(programs) $(addprefix $(OUT)/plugins/,$(PLUGINS))
	mkdir -p $(OUT) && cp -f $(programs) $(OUT) && echo $(CORE_STAMP) >$@

describe:
	@echo "$(toolchain)"

prune:
	rm -rf $(filter-out $(live),$(wildcard $(OBJ)/*))

clean:
	rm -rf $(OBJ) $(OUT)
