# Builds the agent, the worker and the plugins into $(OUT), with GNU Make 3.81, g++ and nvcc alone.
# `gpusweep deploy --sources DIR` copies the runtime to DIR/core, and writes a Makefile that lists
# the plugins and includes this one.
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

include core/build/folders.mk

flags = -std=c++$(standard) -O3 -DNDEBUG -Icore -Icore/sdk -Icore/handoff
host = $(CXX) $(flags) -fPIC -fvisibility=hidden -pthread
toolchain := $(shell $(CXX) --version | head -n 1)
ifeq ($(BACKEND),cuda)
  nvcc := $(or $(CUDACXX),$(shell sh core/support/find_toolkit.sh nvcc))
  ifeq ($(nvcc),)
    $(error nvcc is neither on PATH nor under /usr/local/cuda*; set CUDA_HOME in the target's env)
  endif
  architectures := $(subst ;, ,$(or $(CUDAARCHS),$(shell sh core/build/architectures.sh "$(nvcc)" "$(CXX)")))
  cupti := $(shell sh core/support/find_toolkit.sh cupti "$(nvcc)" | sed 's/.*/-I"&"/')
  instruments := $(if $(cupti),$(shell sh core/build/instruments.sh $(CXX) -std=c++$(standard) $(cupti)))
  toolchain += and $(shell "$(nvcc)" --version | grep release), for \
    $(or $(addprefix sm_,$(architectures)),its default architecture as no GPU was found)
  compile = "$(nvcc)" -ccbin $(CXX) $(flags) -Xcompiler -fPIC,-fvisibility=hidden,-pthread \
    $(cupti) $(addprefix -D,$(instruments)) \
    $(foreach each,$(architectures),-gencode arch=compute_$(each),code=sm_$(each) \
                                    -gencode arch=compute_$(each),code=compute_$(each))
else
  compile = $(host)
endif
tools := $(firstword $(shell echo "$(toolchain) $(instruments)" | cksum))
core := $(OBJ)/core-$(CORE_STAMP)-$(tools)
live := $(core)

objects = $(addprefix $(1)/,$(addsuffix .o,$(2)))

# A build that is killed leaves no half-written file under a name that the next one trusts.
whole = mkdir -p $(@D) && $(1) -o $@.part && mv $@.part $@

# `used` gives some folders and all that they use. `objects_in` gives the objects of some folders.
used = $(sort $(1) $(foreach folder,$(1),$(call used,$($(folder).uses))))
sources_in = $(wildcard $(1)/*.cpp $(1)/*/*.cpp $(1)/*.cu $(1)/*/*.cu)
objects_in = $(call objects,$(core),$(foreach folder,$(1),$(if $(filter $(folder),$(joined)), \
  core/$(folder),$(call sources_in,core/$(folder)))))

$(call objects_in,$(joined)): $(core)/%.o:
	$(call whole,$(host) $(addprefix -include ,$(sort $(call sources_in,$*))) -x c++ -c /dev/null)
$(core)/core/sdk/%.o: ; $(call whole,$(compile) -c core/sdk/$*)
$(core)/%.o: ; $(call whole,$(host) -c $*)

sdk_objects := $(call objects_in,$(call used,$(sdk) sdk/$(BACKEND)))
$(core)/libsdk.a: | $(sdk_objects)
	rm -f $@.part && $(AR) qcs $@.part $(sdk_objects) && mv $@.part $@

define program
$(core)/gpusweep-$(1): | $(call objects_in,$(1)) $(core)/libsdk.a
	$$(call whole,$$(host) $(call objects_in,$(1)) $(core)/libsdk.a -ldl)
endef
$(foreach each,$(programs),$(eval $(call program,$(each))))

preloading = -Xlinker --version-script=core/$(1)/exports.map \
  $(if $(filter /%,$(shell $(CXX) -print-file-name=libstdc++.a)),-static-libstdc++ -static-libgcc)

define library
$(core)/gpusweep-$(1).so: | $(call objects_in,$(1)) $(core)/libsdk.a
	$$(call whole,$$(host) -shared $(call objects_in,$(1)) $(core)/libsdk.a -ldl \
	  -Xlinker --no-undefined -Xlinker --exclude-libs=ALL \
	  $(if $(filter $(1),$(preloaded)),$(call preloading,$(1))))
endef
$(foreach each,$(libraries),$(eval $(call library,$(each))))
binaries := $(addprefix $(core)/gpusweep-,$(programs) $(addsuffix .so,$(libraries)))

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
$(OUT)/worker.stamp: $(binaries) $(addprefix $(OUT)/plugins/,$(PLUGINS))
	mkdir -p $(OUT) && cp -f $(binaries) $(OUT) && echo $(CORE_STAMP) >$@

describe:
	@echo "$(toolchain)"

prune:
	rm -rf $(filter-out $(live),$(wildcard $(OBJ)/*))

clean:
	rm -rf $(OBJ) $(OUT)
